//! Runs the functions in the `tests` table of a mod.

use std::rc::Rc;

use crate::common::{Error, text};
use crate::engine::{Rules, StartParameters, notation};
use crate::script::{DevTools, LuaRules, TestGame, discard_prints};
use crate::session::PipeSession;

/// Returns an error for each test of the last mod that fails.
pub fn run_mod_tests(rules: &Rc<LuaRules>) -> Vec<Error> {
    let run_test = |name: String| {
        // The playtest reports an error in `start`.
        let mut game = PipeSession::new(rules.clone(), StartParameters::from_seed(1), discard_prints()).ok()?;
        let error = DevTools::new(rules).run_test(&name, &mut game).err()?;
        let position = game.position();
        let board = text::truncate(&notation::format_board(&rules.config().layout_for(position), &position.cells), 200);
        let score = position.score;
        let error = error.wrap_message(|cause| {
            format!("the test `{name}` fails: {cause} (the board is `{board}`, the score {score})")
        });
        Some(error.with_location(super::get_last_mod(&rules.stack).locate_identifier("tests")))
    };
    DevTools::new(rules).list_test_names().into_iter().filter_map(run_test).collect()
}
