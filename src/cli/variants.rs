//! Expands multiple `--set` values into one stack for each combination, and compares their simulation results.

use anyhow::{Result, ensure};
use serde_json::{Map, Value, json};

use crate::analysis::SimulationSummary;
use crate::common::text::escape_control_characters;
use crate::common::{ModStack, OptionOverride, OptionValue};
use crate::script::{LuaRules, discard_prints};

const MAX_VARIANTS: usize = 64;

pub struct Variant {
    pub stack: ModStack,
    /// The values of the options that differ between variants.
    varied_options: Vec<OptionOverride>,
}

/// Returns every combination of values. An option has several if its flag is repeated, or if its value contains commas
/// and is not valid as a whole.
pub fn expand_variants(stack: &ModStack) -> Result<Vec<Variant>> {
    let (config_overrides, flag_overrides): (Vec<_>, Vec<_>) =
        stack.option_overrides.iter().cloned().partition(|option| option.location.is_some());
    let base = ModStack { option_overrides: config_overrides, ..stack.clone() };
    let add_override = |stack: &ModStack, option: &OptionOverride| ModStack {
        option_overrides: [&stack.option_overrides[..], std::slice::from_ref(option)].concat(),
        ..stack.clone()
    };

    let mut values_by_option: Vec<Vec<OptionOverride>> = Vec::new();
    for option in flag_overrides {
        let text = option.value.to_string();
        let is_list = text.contains(',') && LuaRules::load(add_override(&base, &option), discard_prints()).is_err();
        let texts = if is_list { text.split(',').map(str::trim).collect() } else { vec![text.as_str()] };
        let values = texts
            .into_iter()
            .map(|text| OptionOverride { value: OptionValue::Text(text.to_owned()), ..option.clone() });
        match values_by_option.iter_mut().find(|known_values| {
            format_option_name(&known_values[0]).eq_ignore_ascii_case(&format_option_name(&option))
        }) {
            Some(known_values) => known_values.extend(values),
            None => values_by_option.push(values.collect()),
        }
    }
    let mut variants = vec![Variant { stack: base, varied_options: Vec::new() }];
    for values in values_by_option {
        ensure!(
            variants.len() * values.len() <= MAX_VARIANTS,
            "the values of --set form more than {MAX_VARIANTS} combinations, which is the limit"
        );
        let extend = |variant: &Variant, option: &OptionOverride| {
            let varied_options = variant.varied_options.iter().chain((values.len() > 1).then_some(option));
            Variant { stack: add_override(&variant.stack, option), varied_options: varied_options.cloned().collect() }
        };
        variants = variants.iter().flat_map(|variant| values.iter().map(|option| extend(variant, option))).collect();
    }
    Ok(variants)
}

pub fn format_json(variants: &[Variant], summaries: &[SimulationSummary]) -> Value {
    let format_run = |(variant, summary): (&Variant, &SimulationSummary)| {
        let set: Map<_, _> = variant
            .varied_options
            .iter()
            .map(|option| (format_option_name(option), option.value.to_string().into()))
            .collect();
        let mut run = json!(summary);
        run["set"] = set.into();
        run
    };
    json!({ "runs": variants.iter().zip(summaries).map(format_run).collect::<Vec<_>>() })
}

/// The table has one row for each variant.
pub fn format_table(variants: &[Variant], summaries: &[SimulationSummary]) -> String {
    let headings = ["Won", "95% confidence", "Mean score", "Median", "Inputs", "Usual best tile", "Cut off"];
    let mut rows: Vec<Vec<_>> =
        vec![variants[0].varied_options.iter().map(format_option_name).chain(headings.map(String::from)).collect()];
    for (variant, summary) in variants.iter().zip(summaries) {
        let [low, high] = summary.win_rate_interval.map(|bound| 100.0 * bound);
        let most_common_best_tile =
            summary.best_tiles.iter().max_by_key(|(_, game_count)| *game_count).map(|(tile, _)| tile.clone());
        let statistics = [
            format!("{:.1}%", 100.0 * summary.win_rate),
            format!("{low:.1}% to {high:.1}%"),
            format!("{:.1}", summary.mean_score),
            summary.score_percentiles[summary.score_percentiles.len() / 2].1.to_string(),
            format!("{:.1}", summary.mean_inputs),
            most_common_best_tile.unwrap_or_default(),
            summary.cut_off.to_string(),
        ];
        rows.push(variant.varied_options.iter().map(|option| option.value.to_string()).chain(statistics).collect());
    }
    let get_column_width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let format_row = |row: &Vec<String>| {
        let cells: Vec<_> =
            row.iter().enumerate().map(|(column, cell)| format!("{cell:>0$}", get_column_width(column))).collect();
        escape_control_characters(&cells.join("   ")) + "\n"
    };
    rows.iter().map(format_row).collect()
}

fn format_option_name(option: &OptionOverride) -> String {
    format!("{}.{}", option.mod_name, option.key)
}
