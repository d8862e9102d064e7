//! Plays a mod with boundary values of its options, where it may fail although the defaults work.

use super::playtest;
use crate::common::{Error, OptionOverride, OptionValue};
use crate::script::{LuaRules, OptionInfo, discard_prints};

const MAX_ATTEMPTS: usize = 40;

/// Returns at most one error for each option of the last mod.
pub fn check_option_limits(rules: &LuaRules) -> Vec<Error> {
    let Some(info) = rules.infos.last() else { return Vec::new() };
    let try_value = |option: &OptionInfo, value: OptionValue| {
        let mut stack = rules.stack.clone();
        stack.option_overrides.push(OptionOverride {
            mod_name: info.id.clone(),
            key: option.key.clone(),
            value: value.clone(),
            location: None,
        });
        let error = LuaRules::load(stack, discard_prints())
            .and_then(|rules| playtest::run_short_playtest(&rules).map_err(|play_failure| play_failure.error))
            .err()?;
        Some(error.wrap_message(|cause| format!("with --set {}.{}={value}: {cause}", info.id, option.key)))
    };
    let attempts_per_option = MAX_ATTEMPTS.div_ceil(info.options.len().max(1)).max(2);
    let find_first_error =
        |option| list_boundary_values(option).take(attempts_per_option).find_map(|value| try_value(option, value));
    info.options.iter().filter_map(find_first_error).collect()
}

/// Returns the minimum, the maximum and the choices of `option`, except for its current value.
fn list_boundary_values(option: &OptionInfo) -> impl Iterator<Item = OptionValue> {
    let numbers = option.min.into_iter().chain(option.max).map(OptionValue::Number);
    let values = numbers.chain([true, false].map(OptionValue::Bool)).chain(option.choices.iter().cloned());
    let has_option_type =
        |value: &OptionValue| std::mem::discriminant(value) == std::mem::discriminant(&option.default);
    values
        .filter(move |value| has_option_type(value) && *value != option.value && option.validate_value(value).is_some())
}
