//! The JSON object that `pipe` prints after each command.

use serde::Serialize;
use serde_json::{Value, json};

use super::PositionInfo;
use crate::analysis::SearchResult;
use crate::common::{Error, Result};
use crate::engine::{
    CellId, Layout, Position, Prompt, PromptChoice, Rules, TileEvent, TurnContext, TurnOutcome, notation, turn,
};
use crate::script::{HudEntry, HudValue, LuaRules};

/// The field names are part of the documented output.
#[derive(Serialize)]
pub struct PipeResponse<'a> {
    board: &'a str,
    score: Value,
    moves: u64,
    changed: bool,
    won: bool,
    over: bool,
    message: Option<String>,
    legal: &'a [String],
    actions: &'a [String],
    hud: &'a [Value],
    state: Value,
    prompt: &'a Value,
    targets: Option<&'a [usize]>,
    profile: Value,
    status: Option<&'a str>,
    effects: Vec<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<Option<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    best: Option<Option<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

/// The parts of a response that require hook calls, and depend only on the position.
#[derive(Default)]
pub struct PositionReport {
    pub position: Position,
    board: String,
    legal_directions: Vec<String>,
    enabled_actions: Vec<String>,
    hud: Vec<Value>,
    prompt: Value,
    targets: Option<Vec<usize>>,
    status: Option<String>,
    /// The first error of `hud`, `status` and `targets`.
    display_error: Option<Error>,
    /// The first error of `prompt`, or of testing whether a move or action is available.
    input_list_error: Option<Error>,
}

impl<'a> PipeResponse<'a> {
    pub(super) fn new(
        report: &'a PositionReport,
        outcome: Result<TurnOutcome>,
        changed: bool,
        events: &[TileEvent],
    ) -> Self {
        let position = &report.position;
        let input_list_error = if changed { None } else { report.input_list_error.as_ref() };
        let error = outcome.as_ref().err().or(report.display_error.as_ref()).or(input_list_error).map(Error::to_string);
        let outcome = outcome.unwrap_or_default();
        let game_over = if outcome.is_accepted { position.game_over.as_ref() } else { None };
        Self {
            board: &report.board,
            score: position.score.to_json(),
            moves: position.move_count,
            changed,
            won: position.is_won,
            over: position.game_over.is_some(),
            message: outcome.win.iter().chain(game_over).find_map(|end| end.message.as_deref()).map(str::to_owned),
            legal: &report.legal_directions,
            actions: &report.enabled_actions,
            hud: &report.hud,
            state: position.state.to_json(),
            prompt: &report.prompt,
            targets: report.targets.as_deref(),
            profile: position.profile.to_json(),
            status: report.status.as_deref(),
            effects: events.iter().filter_map(effect_to_json).collect(),
            hint: None,
            best: None,
            error,
        }
    }

    pub(super) fn with_hint(mut self, layout: &Layout, hint: Option<SearchResult>) -> Self {
        if let Some(SearchResult { best_input, best_direction, .. }) = hint {
            self.hint = Some(best_direction.map(|direction| layout.direction(direction).name.clone()));
            self.best = Some(best_input.map(|input| notation::format_input(layout, &input)));
        }
        self
    }
}

impl PositionReport {
    pub fn collect(rules: &LuaRules, position: &Position) -> Self {
        let mut context = TurnContext::new(position.clone());
        let mut report = Self::default();
        let PositionInfo { hud, status, prompt, targets, .. } =
            PositionInfo::query_with(rules, &mut context, |context| report.collect_inputs(rules, context));
        let display_errors = [hud.as_ref().err(), status.as_ref().err(), targets.as_ref().err()];
        let display_error = display_errors.into_iter().flatten().next().cloned();
        Self {
            position: context.position,
            board: notation::format_board(&rules.config().layout_for(position), &position.cells),
            display_error,
            input_list_error: prompt.as_ref().err().cloned().or(report.input_list_error),
            hud: hud.unwrap_or_default().into_iter().map(hud_entry_to_json).collect(),
            prompt: prompt.unwrap_or_default().as_ref().map_or_default(prompt_to_json),
            targets: targets.unwrap_or_default().map(|cells| cells.into_iter().map(CellId::number).collect()),
            status: status.unwrap_or_default(),
            ..report
        }
    }

    pub fn has_error(&self) -> bool {
        self.display_error.is_some() || self.input_list_error.is_some()
    }

    fn collect_inputs(&mut self, rules: &LuaRules, context: &mut TurnContext) {
        let config = rules.config();
        for direction in config.layout.direction_ids() {
            if self.should_list(turn::is_legal_move(rules, context, direction)) {
                self.legal_directions.push(config.layout.direction(direction).name.clone());
            }
        }
        for (index, action) in config.actions.iter().enumerate() {
            if self.should_list(turn::is_action_enabled(rules, context, index)) {
                self.enabled_actions.push(action.name.to_string());
            }
        }
    }

    /// A move or action whose test fails is listed, so that playing it reports the error.
    fn should_list(&mut self, is_available: Result<bool>) -> bool {
        is_available.unwrap_or_else(|error| {
            self.input_list_error.get_or_insert(error);
            true
        })
    }
}

fn hud_entry_to_json(entry: HudEntry) -> Value {
    match entry.value {
        HudValue::Text(text) => json!({ "label": entry.label, "text": text }),
        HudValue::Tile(tile) => json!({ "label": entry.label, "tile": tile.to_string() }),
    }
}

fn prompt_to_json(prompt: &Prompt) -> Value {
    let choice_to_json =
        |choice: &PromptChoice| json!({ "label": choice.label, "text": choice.text, "enabled": choice.is_enabled });
    json!({ "title": prompt.title, "text": prompt.text, "choices": prompt.choices.iter().map(choice_to_json).collect::<Value>() })
}

fn effect_to_json(event: &TileEvent) -> Option<Value> {
    let TileEvent::Effect(effect) = event else { return None };
    let mut object = json!({
        "cell": effect.cell.map(CellId::number),
        "text": effect.text.as_ref().map(|text| text.to_json()),
        "color": effect.color,
        "burst": effect.burst,
        "shake": effect.shake,
        "sound": effect.sound,
    });
    object.as_object_mut()?.retain(|_, value| !value.is_null());
    Some(object)
}
