//! The hud, status line, prompt and click targets of a position, for the window, `pipe` and `check`.

use crate::common::Result;
use crate::engine::{CellId, Prompt, Rules, TurnContext, turn};
use crate::script::{HudEntry, LuaRules};

/// The results of the hooks that describe a position, in call order. A hook that fails does not skip the later ones.
pub struct PositionInfo {
    pub hud: Result<Vec<HudEntry>>,
    pub status: Result<Option<String>>,
    pub prompt: Result<Option<Prompt>>,
    /// The clickable cells: `None` if all are, and empty unless [`Self::accepts_moves`].
    pub targets: Result<Option<Vec<CellId>>>,
    /// False if the game is over or a prompt is open.
    pub accepts_moves: bool,
}

impl PositionInfo {
    pub fn query(rules: &LuaRules, context: &mut TurnContext) -> Self {
        Self::query_with(rules, context, |_| ())
    }

    /// Also calls `list_moves` if the position accepts moves. It shares one budget with `prompt` and `targets`.
    pub(super) fn query_with(
        rules: &LuaRules,
        context: &mut TurnContext,
        list_moves: impl FnOnce(&mut TurnContext),
    ) -> Self {
        let hud = rules.get_hud(context);
        let status = rules.get_status(context);
        rules.with_shared_budget(|| {
            let prompt = turn::query_prompt(rules, context);
            let accepts_moves = context.position.game_over.is_none() && !matches!(prompt, Ok(Some(_)));
            let mut targets = Ok(Some(Vec::new()));
            if accepts_moves {
                targets = turn::query_targets(rules, context);
                list_moves(context);
            }
            Self { hud, status, prompt, targets, accepts_moves }
        })
    }
}
