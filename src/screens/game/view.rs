//! Builds the view of the game screen.

use std::time::Duration;

use super::confirm_command::build_confirmation_banner;
use super::end_banner::build_end_banner;
use crate::common::text::{capitalize, format_duration, format_rounded, pluralize};
use crate::engine::{CellId, Input, Rules};
use crate::media::ColorRole;
use crate::model::{GameController, Model, Services};
use crate::screens::components::play_message::Node;
use crate::screens::components::{
    BoardWidget, ButtonSpec, CONFETTI_DURATION, Icon, PlayArea, build_board_with_prompt, build_confetti,
};
use crate::settings::{BoolSetting, Command, KeyAction};
use crate::ui::widgets::{self, ButtonVariant};
use crate::ui::{AccessibilityRole, AvailableSize, TextStyle};

/// The state that belongs to the screen and not to the game.
#[derive(Default)]
pub struct GameScreenState {
    /// The cell that Enter clicks and that a screen reader reads.
    pub cursor: Option<CellId>,
    /// The command that the player is being asked to confirm.
    pub pending_confirmation: Option<Command>,
    /// Whether the last command was a successful Share.
    pub has_copied: bool,
}

pub fn build_game_screen(
    model: &Model,
    game: &GameController,
    state: &GameScreenState,
    available_size: AvailableSize,
) -> Node {
    let confirmation = state.pending_confirmation.and_then(|command| build_confirmation_banner(command, game));
    let Services { theme, now, .. } = &model.services;
    let view = &game.view;
    let hint = game.hints.hint.as_ref();
    let board = BoardWidget {
        cursor: state.cursor.filter(|cell| view.layout.open_cells().contains(cell)),
        hint: hint.cloned(),
        is_interactive: true,
        ..BoardWidget::new(view, theme)
    };
    let board = if game.has_end_message() {
        board.into_node()
    } else {
        build_board_with_prompt(board.into_node(), view, model, available_size, hint)
    };
    // The end banner appears only after the tiles have stopped moving.
    let fade_start_time = view.animation_end().filter(|_| confirmation.is_none());
    let banner = confirmation.or_else(|| {
        build_end_banner(game, state.has_copied, model.services.clock.today())
            .filter(|_| fade_start_time.is_none_or(|time| time <= *now))
    });
    let notice = format_autoplay_notice(game);
    let new_game_button = ButtonSpec::new("New Game", Command::NewGame, ButtonVariant::Primary);
    let area = PlayArea {
        second_box: ("Best", format_rounded(game.ranking().best_score())),
        summary: format_move_summary(model, game),
        hides_description: theme.hides_description && notice.is_none(),
        hides_buttons: theme.hides_buttons,
        description: notice.unwrap_or_else(|| format_description(game)),
        status: format_status(game),
        banner: banner.map(|banner| (banner, fade_start_time)),
        side_buttons: list_side_buttons(game),
        action_buttons: list_action_buttons(model, game),
        toolbar_buttons: list_toolbar_buttons(model, game),
        ..PlayArea::new(game.rules(), view, theme, board, new_game_button)
    };
    let confetti = get_confetti_start_time(game, &model.services).map(build_confetti);
    Node::column([area.build(available_size)]).with_children(confetti).flex_fill()
}

pub fn is_animating(game: &GameController, services: &Services) -> bool {
    game.view.is_animating(services.theme.animation, game.has_end_message(), services.now)
        || get_confetti_start_time(game, services)
            .is_some_and(|start_time| services.now < start_time + CONFETTI_DURATION)
}

/// Builds the view that is shown while the saved games are loading, or if the mods have never loaded.
pub fn build_placeholder(model: &Model) -> Node {
    let style = TextStyle::new(16.0, ColorRole::Text).centered().wrapped();
    let parts = if model.is_loading() {
        vec![Node::text("Opening the saved games…", style)]
    } else {
        let title = "The game cannot start yet";
        vec![
            Node::text(title, TextStyle::new(30.0, ColorRole::Title).bold().centered().wrapped())
                .with_role(AccessibilityRole::Heading, title),
            Node::text("Fix the error and save the file. The game then starts automatically.", style).max_width(440.0),
            widgets::build_button("Choose other mods", ButtonVariant::Primary, KeyAction::Command(Command::Picker))
                .width(200.0)
                .height(40.0),
        ]
    };
    Node::column(parts).gap(18.0).padding(20.0, 20.0).align_center().justify_center().flex_fill()
}

fn get_confetti_start_time(game: &GameController, services: &Services) -> Option<Duration> {
    let is_earned =
        game.pending_win.is_some() || (game.position().game_over.is_some() && game.ranking().has_beaten_a_game());
    game.view.animation_end().filter(|_| is_earned && !services.theme.animation.fade.is_zero())
}

fn format_description(game: &GameController) -> String {
    let descriptions: Vec<_> = game.rules().selected_mods().iter().map(|info| info.description.as_str()).collect();
    descriptions.join(" ").trim().to_owned()
}

/// Returns the text that replaces the description during and after autoplay.
fn format_autoplay_notice(game: &GameController) -> Option<String> {
    if let Some(autoplay) = &game.hints.autoplay {
        return Some(format!("The computer plays {}. Any key stops it.", autoplay.speed));
    }
    game.session().record().last_step_before_autoplay().map(|_| "The computer’s moves set no best score.".to_owned())
}

fn format_status(game: &GameController) -> Option<String> {
    if game.hints.autoplay.is_some() {
        return None;
    }
    if let Some(hint) = &game.hints.hint {
        let verb = if matches!(hint, Input::Click(_)) { "click " } else { "" };
        return Some(format!("Hint: {verb}{}", game.view.describe_input(hint)));
    }
    let clock_status = match game.session().record().is_played() {
        _ if !game.is_paused() || game.has_end_message() || game.view.prompt.is_some() => None,
        true => Some("Paused. Move to go on."),
        false => Some("The clock starts with your first move."),
    };
    let undo_hint = game.has_replaced_unfinished_game.then_some("Undo brings the old game back.");
    let parts: Vec<_> = [game.view.status.as_deref(), clock_status, undo_hint].into_iter().flatten().collect();
    (!parts.is_empty()).then(|| parts.join(" · "))
}

/// The play time advances only with inputs, so that an idle window draws no frames.
fn format_move_summary(model: &Model, game: &GameController) -> Option<String> {
    let record = game.session().record();
    let mut parts = Vec::new();
    if record.is_played() && model.settings.is_enabled(BoolSetting::MovesAndTime) {
        parts.extend([pluralize(record.displayed_move_count(), "move"), format_duration(record.play_time_ms)]);
    }
    parts.extend(game.ranking().label().filter(|_| record.is_played() || record.is_assisted).map(String::from));
    (!parts.is_empty()).then(|| parts.join(" · "))
}

fn list_side_buttons(game: &GameController) -> Vec<ButtonSpec> {
    let mut buttons = Vec::new();
    if game.hints.autoplay.is_some() {
        return buttons;
    }
    if game.session().record().last_step_before_autoplay().is_some() {
        buttons.push(ButtonSpec::secondary("Take back", Command::TakeBack, true));
    }
    if game.rules().config().tick_interval.is_some() {
        let (label, icon) = if game.is_paused() { ("Go on", Icon::Play) } else { ("Pause", Icon::Pause) };
        buttons.push(ButtonSpec::with_icon(label, Command::Pause, icon));
    }
    buttons
}

fn list_action_buttons(model: &Model, game: &GameController) -> Vec<ButtonSpec> {
    let bindings = model.game_bindings();
    let mut buttons = Vec::new();
    for (index, (action, state)) in game.rules().config().actions.iter().zip(&game.view.actions).enumerate() {
        let variant = match (state.is_enabled, state.is_active) {
            (false, _) => ButtonVariant::Disabled,
            (true, true) => ButtonVariant::Active,
            (true, false) => ButtonVariant::Primary,
        };
        let keys = bindings.as_ref().map_or_default(|bindings| bindings.find_chords(KeyAction::ModAction(index)));
        let keycap = keys.first().map(ToString::to_string);
        let is_hinted = game.hints.hint == Some(Input::Act(action.name.clone()));
        buttons.push(ButtonSpec {
            keycap,
            is_hinted,
            ..ButtonSpec::new(&capitalize(&action.name), KeyAction::ModAction(index), variant)
        });
    }
    buttons
}

fn list_toolbar_buttons(model: &Model, game: &GameController) -> Vec<ButtonSpec> {
    if let Some(autoplay) = &game.hints.autoplay {
        return vec![
            ButtonSpec::slower(autoplay.speed),
            ButtonSpec::faster(autoplay.speed),
            ButtonSpec::new("Stop", Command::Autoplay, ButtonVariant::Active),
        ];
    }
    let is_running = game.position().game_over.is_none();
    vec![
        ButtonSpec::secondary("Undo", Command::Undo, game.session().can_undo()),
        ButtonSpec::secondary("Redo", Command::Redo, game.session().can_redo()),
        ButtonSpec::secondary("Hint", Command::Hint, !game.has_end_message()),
        ButtonSpec::secondary("Auto", Command::Autoplay, is_running),
        ButtonSpec::secondary("Mods", Command::Picker, true),
        ButtonSpec::secondary("Stats", Command::Stats, true),
        ButtonSpec::with_icon("Help", Command::Help, Icon::QuestionMark),
        ButtonSpec::with_icon("Sound", Command::Sound, Icon::Speaker(model.services.volume.is_some())),
        ButtonSpec::with_icon("Settings", Command::Settings, Icon::Gear),
    ]
}
