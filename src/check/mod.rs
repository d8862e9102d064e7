//! Finds errors in a mod by static analysis, by running its examples and tests, and by playing it.

mod determinism;
mod examples;
mod glyphs;
mod hook_chaining;
mod keys;
mod lint;
mod mod_tests;
mod option_bounds;
mod playtest;
pub mod theme;

use std::sync::Arc;

use self::lint::ParsedMod;
use crate::analysis::PlayFailure;
use crate::common::{Error, ModSource, ModStack, text::pluralize};
use crate::engine::Rules;
use crate::script::{DevTools, LuaRules, discard_prints};
use crate::settings::FontConfig;

/// The result of checking one mod or one stack.
#[derive(Default)]
pub struct CheckReport {
    pub errors: Vec<Error>,
    /// The error that ended the playtest, with the inputs that reproduce it.
    pub failure: Option<Box<PlayFailure>>,
    /// Observations that do not fail the check.
    pub notes: Vec<String>,
    /// The number of examples, tests, games and turns that were run, formatted for display.
    pub summary: String,
}

impl CheckReport {
    pub fn from_errors(errors: Vec<Error>) -> Self {
        Self { errors, ..Self::default() }
    }

    pub fn has_passed(&self) -> bool {
        self.errors.is_empty() && self.failure.is_none()
    }

    /// Skips the errors that are already in the report, because several checks often find the same one.
    fn add_new_errors(&mut self, errors: impl IntoIterator<Item = Error>) {
        for error in errors {
            let playtest_error = self.failure.as_ref().map(|failure| &failure.error);
            if !self.errors.iter().chain(playtest_error).any(|reported| reported.is_duplicate_of(&error)) {
                self.errors.push(error);
            }
        }
    }
}

/// Checks the last mod of `stack`, loaded on top of the others.
pub fn check_mod(stack: &ModStack) -> CheckReport {
    let rules = match LuaRules::load(stack.clone(), discard_prints()) {
        Ok(rules) => rules,
        Err(error) => return CheckReport::from_errors(vec![error]),
    };
    rules.enable_call_counting();
    let source = get_last_mod(stack);
    let parsed_mod = ParsedMod::parse(source);
    let lint_errors = parsed_mod.find_errors(source, &rules);
    let example_errors = examples::check_examples(&rules);
    let test_errors = mod_tests::run_mod_tests(&rules);
    let (playtest, failure) = match playtest::run_playtest(&rules) {
        Ok(playtest) => (playtest, None),
        Err(failure) => (playtest::PlaytestResult::default(), Some(failure)),
    };
    let example_count = pluralize(rules.infos.last().map_or(0, |info| info.examples.len()), "example");
    let test_count = pluralize(DevTools::new(&rules).list_test_names().len(), "test");
    let summary = format!("{example_count}, {test_count}, {}", playtest.summary);

    let mut report = CheckReport { failure, summary, ..CheckReport::default() };
    report.add_new_errors(lint_errors);
    report.add_new_errors(example_errors);
    // Every failed test is listed by name, even if its cause is already reported.
    report.errors.extend(test_errors);
    report.add_new_errors(hook_chaining::check_unpaired_hooks(&rules));
    report.add_new_errors(keys::check_reserved_keys(source, rules.config()));
    if report.failure.is_none() {
        report.add_new_errors(determinism::find_hidden_state(stack, &parsed_mod));
        report.add_new_errors(hook_chaining::check_modifier_base_calls(&rules));
        report.add_new_errors(option_bounds::check_option_limits(&rules));
        report.notes = collect_notes(&rules, &playtest);
    }
    report.add_new_errors(rules.warnings());
    report
}

fn collect_notes(rules: &LuaRules, playtest: &playtest::PlaytestResult) -> Vec<String> {
    let mut notes = Vec::new();
    let uncalled_hooks = DevTools::new(rules).list_uncalled_hooks();
    if !uncalled_hooks.is_empty() {
        notes.push(format!("play and tests never reached `{}`", uncalled_hooks.join("`, `")));
    }
    if let Some(warning) = glyphs::describe_missing_glyphs(playtest.characters.iter().copied(), &FontConfig::default())
    {
        notes.push(format!("warning: {warning}"));
    }
    if !get_last_mod(&rules.stack).is_bundled {
        notes.extend(keys::describe_overridden_keys(rules.config()));
    }
    notes
}

/// Checks that individually valid mods also work together. A list of bundled games is not played as a stack.
pub fn check_stack(stack: &ModStack) -> CheckReport {
    let Ok(rules) = LuaRules::load(stack.clone(), discard_prints()) else { return CheckReport::default() };
    let is_stack = rules.infos.len() > 2 && rules.infos[2..].iter().all(|info| info.is_modifier || !info.is_bundled);
    let failure = is_stack.then(|| playtest::run_playtest(&rules).err()).flatten();
    CheckReport { errors: hook_chaining::check_stack_base_calls(&rules), failure, ..CheckReport::default() }
}

fn get_last_mod(stack: &ModStack) -> &Arc<ModSource> {
    stack.mods.last().expect("a stack contains the base mod")
}
