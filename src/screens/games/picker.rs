//! The screen on which the player selects the daily game, a game mod, modifiers and options.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::options::{OptionAction, OptionsTab};
use crate::common::text::{format_rounded, pluralize};
use crate::common::{Date, Error, Result};
use crate::content::{BASE_MOD, build_daily_stack, is_bundled_mod, refers_to_mod};
use crate::media::ColorRole;
use crate::model::{Job, ModPreview, Model, load_previews, load_statistics};
use crate::screens::components::{CardText, build_mod_card};
use crate::screens::{Screen, Transition};
use crate::session::StackKey;
use crate::settings::{Command, ConfigEdit, KeyAction, Overrides};
use crate::store::{DailyResults, DailyStatus, GameRecord, Statistics, Store};
use crate::ui::widgets::{self, ButtonVariant};
use crate::ui::{self, AccessibilityRole, AvailableSize, MenuPage, Message, NodeId, Tab, TextInput, TextStyle};

type Node = ui::Node<PickerMessage>;

const SEARCH_LABEL: &str = "Search";

#[derive(Default)]
pub struct PickerScreen {
    tab: PickerTab,
    search_input: TextInput,
    /// Each mod is identified by its name, or by its path if it is not installed.
    available_mods: Vec<String>,
    selected_mods: Vec<String>,
    previews: HashMap<String, Result<Arc<ModPreview>>>,
    /// The best-score text on the card of each game.
    best_score_notes: HashMap<String, String>,
    /// The names in each played stack of several mods. The stack with the highest score is first.
    played_orders: Vec<Vec<String>>,
    /// The entries of `mods/` that are not loaded, each with its remedy.
    ignored_mods: Vec<Error>,
    today: Date,
    daily_preview: Option<Result<Arc<ModPreview>>>,
    calendar: DailyResults,
    /// The installed theme that the current mods suggest.
    suggested_theme: Option<String>,
    options: OptionsTab,
    load_job: Option<Job<PickerUpdate>>,
}

#[derive(Clone, Copy, Default, PartialEq, strum::Display, strum::EnumIter)]
pub enum PickerTab {
    #[default]
    Games,
    Modifiers,
    Options,
}

impl Tab for PickerTab {}

#[derive(Clone)]
pub enum PickerMessage {
    ShowTab(PickerTab),
    PlayDailyGame,
    SelectGame(String),
    ToggleModifier(String),
    SelectTheme(String),
    SelectFirstMatch,
    EditOption(OptionAction),
}

impl Message for PickerMessage {}

/// The results of the job that fills the picker.
enum PickerUpdate {
    Previews(Vec<(String, Result<Arc<ModPreview>>)>),
    IgnoredMods(Vec<Error>),
    DailyPreview(Result<Arc<ModPreview>>),
    Calendar(DailyResults),
    BestNote(String, String),
    PlayedOrders(Vec<Vec<String>>),
    Finished,
}

/// A card with the message that it sends, which the search needs before the card is in a tree.
type CardWithMessage = (PickerMessage, Node);

impl PickerScreen {
    pub fn new(model: &mut Model) -> Self {
        let mut screen = Self::default();
        screen.refresh(model);
        screen
    }

    fn find_preview(&self, name_or_path: &str) -> Option<&Arc<ModPreview>> {
        self.previews.get(name_or_path)?.as_ref().ok()
    }

    fn is_modifier(&self, name_or_path: &str) -> bool {
        self.find_preview(name_or_path).is_some_and(|preview| preview.info.is_modifier)
    }

    fn build_daily_card(&self, model: &Model) -> CardWithMessage {
        let title = self.daily_preview.iter().flatten().map(|preview| format!("Today: {}. ", preview.title)).next();
        let status = match self.calendar.0.get(&self.today) {
            Some(DailyStatus::Finished(result)) => format!("You scored {}.", format_rounded(result.score)),
            Some(DailyStatus::InProgress { score }) => {
                format!("Your first try is in progress, at {}.", pluralize(format_rounded(*score), "point"))
            }
            Some(DailyStatus::Forfeited) => "You gave up the first try. Play it again for fun.".to_owned(),
            None => "The same game for everyone. Your first try with no help counts.".to_owned(),
        };
        let streak = self.calendar.current_streak(self.today);
        let text = CardText {
            name: "Daily game".to_owned(),
            byline: Some(self.today.strftime("%A, %-d %B").to_string()),
            note: (streak > 0).then(|| format!("Streak: {}", pluralize(streak, "day"))),
            description: title.unwrap_or_default() + &status,
        };
        let is_selected = model.settings.overrides().daily_date == Some(self.today);
        (
            PickerMessage::PlayDailyGame,
            build_mod_card(text, self.daily_preview.as_ref(), AccessibilityRole::RadioButton, is_selected).key("daily"),
        )
    }

    fn build_game_cards(&self, model: &Model) -> Vec<CardWithMessage> {
        let has_game = self.selected_mods.iter().any(|name_or_path| !self.is_modifier(name_or_path));
        // A bundled mod is hidden until its preview shows that it is a game.
        // A user mod may load slowly, so it is listed at once.
        let is_game = |name_or_path: &&String| {
            !self.is_modifier(name_or_path)
                && (self.previews.contains_key(*name_or_path) || !is_bundled_mod(name_or_path))
        };
        let build_card = |name_or_path: &String| {
            let is_in_stack = self.selected_mods.contains(name_or_path) || (name_or_path == BASE_MOD && !has_game);
            let is_selected = is_in_stack && model.settings.overrides().daily_date.is_none();
            let text = CardText {
                note: self.best_score_notes.get(name_or_path).cloned(),
                ..CardText::from_mod(name_or_path, self.previews.get(name_or_path))
            };
            let card =
                build_mod_card(text, self.previews.get(name_or_path), AccessibilityRole::RadioButton, is_selected)
                    .key(("game", name_or_path));
            (PickerMessage::SelectGame(name_or_path.clone()), card)
        };
        [self.build_daily_card(model)]
            .into_iter()
            .chain(self.available_mods.iter().filter(is_game).map(build_card))
            .collect()
    }

    fn build_modifier_cards(&self) -> Vec<CardWithMessage> {
        let can_stack = |name_or_path: &&String| {
            self.find_preview(name_or_path).map_or(!is_bundled_mod(name_or_path), |preview| preview.info.can_stack())
        };
        let build_card = |name_or_path: &String| {
            let preview = self.previews.get(name_or_path);
            let card = build_mod_card(
                CardText::from_mod(name_or_path, preview),
                preview,
                AccessibilityRole::Switch,
                self.selected_mods.contains(name_or_path),
            );
            (PickerMessage::ToggleModifier(name_or_path.clone()), card.key(("modifier", name_or_path)))
        };
        self.available_mods.iter().filter(can_stack).map(build_card).collect()
    }

    /// Returns the cards in which each search term starts a word. Matches in the name come first.
    fn build_search_results(&self, model: &Model) -> Vec<CardWithMessage> {
        let query = self.search_input.text().to_lowercase();
        let matches_query =
            |text: String| query.split_whitespace().all(|prefix| has_word_starting_with(&text.to_lowercase(), prefix));
        let get_name = |(message, card): &CardWithMessage| match message {
            PickerMessage::SelectGame(name_or_path) | PickerMessage::ToggleModifier(name_or_path) => {
                format!("{name_or_path} {}", card.label)
            }
            _ => card.label.clone(),
        };
        let mut cards = self.build_game_cards(model);
        cards.extend(self.build_modifier_cards());
        cards.retain(|card| matches_query(format!("{} {}", get_name(card), card.1.description)));
        cards.sort_by_key(|card| !matches_query(get_name(card)));
        cards
    }

    /// `retained_mods` are the currently selected mods that stay selected.
    fn select_mods(
        &self,
        model: &mut Model,
        prepended_mod: Option<&String>,
        retained_mods: Vec<String>,
        appended_mod: Option<&String>,
    ) -> Result<()> {
        let is_session_only = model.settings.has_mods_from_flag() && !retained_mods.is_empty();
        let mods = prepended_mod.cloned().into_iter().chain(retained_mods).chain(appended_mod.cloned()).collect();
        let mods = self.restore_played_order(mods);
        model.apply_edit(ConfigEdit::Mods(mods), is_session_only)
    }

    /// Each order of the same mods has its own records, so toggling a modifier must restore a played order.
    fn restore_played_order(&self, mods: Vec<String>) -> Vec<String> {
        let reorder = |names: &Vec<String>| {
            let find_mod = |name: &String| mods.iter().find(|name_or_path| refers_to_mod(name_or_path, name)).cloned();
            let ordered = names.iter().map(find_mod).collect::<Option<Vec<_>>>()?;
            (ordered.len() == mods.len() && mods.iter().all(|name_or_path| ordered.contains(name_or_path)))
                .then_some(ordered)
        };
        self.played_orders.iter().find_map(reorder).unwrap_or(mods)
    }

    fn show_tab(&mut self, tab: PickerTab) {
        self.tab = tab;
        self.search_input.set_text("");
        self.options.active_input = None;
    }

    /// The job sends the previews before the results that need all saved games.
    fn start_loading(&mut self, model: &mut Model) {
        // Bundled mods go first, because they are known to load quickly.
        let mut mods_to_load = self.available_mods.clone();
        mods_to_load.sort_by_cached_key(|name_or_path| !is_bundled_mod(name_or_path));
        let files = model.settings.files();
        let settings = model.settings.loaded.clone();
        let store = model.services.store.clone();
        let today = self.today;
        let mut overrides: Overrides = model.settings.overrides().clone();
        self.load_job = Some(model.services.jobs.spawn(move |sender| {
            sender.send(PickerUpdate::PlayedOrders(read_played_orders(&store)));
            sender.send(PickerUpdate::DailyPreview(ModPreview::from_stack(build_daily_stack(today)).map(Arc::new)));
            sender.send(PickerUpdate::IgnoredMods(files.list_ignored_mods()));
            load_previews(&files, mods_to_load.clone(), &|| sender.is_cancelled(), |batch| {
                sender.send(PickerUpdate::Previews(batch))
            });
            sender.send(PickerUpdate::Calendar(DailyResults::from_records(&store.read_records(StackKey::is_daily))));
            let keys = store.read_keys();
            for name_or_path in mods_to_load.into_iter().take_while(|_| !sender.is_cancelled()) {
                overrides.select_mods(vec![name_or_path.clone()]);
                let stack = settings.load_mod_stack(&files, &overrides).ok();
                let statistics =
                    stack.and_then(|stack| load_statistics(stack, &keys, &store, &|| sender.is_cancelled()));
                if let Some(note) = statistics.as_ref().and_then(format_best_note) {
                    sender.send(PickerUpdate::BestNote(name_or_path, note));
                }
            }
            Ok(PickerUpdate::Finished)
        }));
    }
}

impl Screen for PickerScreen {
    type Message = PickerMessage;

    fn view(&self, model: &Model, available_size: AvailableSize, _: &dyn Fn(AvailableSize) -> Node) -> Node {
        let page = MenuPage::new(available_size, 1000.0);
        let build_card_list = |cards: Vec<CardWithMessage>| match cards.is_empty() {
            true => {
                let directory = model.settings.files().config_directory.join("mods");
                let note =
                    format!("No mod has that in its name or description. Your own go in {}.", directory.display());
                vec![widgets::build_note(&note)]
            }
            false => {
                let cards = cards.into_iter().map(|(message, card)| card.on_press(message));
                vec![widgets::build_grid(cards, widgets::count_columns(page.content_width, 400.0), 10.0)]
            }
        };
        let mut list_items = match self.tab {
            _ if !self.search_input.is_empty() => build_card_list(self.build_search_results(model)),
            PickerTab::Games => {
                let notes = self.ignored_mods.iter().map(|error| widgets::build_note(&error.to_string()));
                notes.chain(build_card_list(self.build_game_cards(model))).collect()
            }
            PickerTab::Modifiers => build_card_list(self.build_modifier_cards()),
            PickerTab::Options => model
                .selected_rules()
                .map_or_default(|rules| self.options.view(rules, &page, PickerMessage::EditOption)),
        };
        if let Some(name) = self.suggested_theme.as_ref().filter(|name| model.services.theme.name != **name) {
            let label = format!("Try the theme that this mod suggests: {name}");
            list_items.insert(
                0,
                widgets::build_button(&label, ButtonVariant::Secondary, PickerMessage::SelectTheme(name.clone())),
            );
        }
        let search = Node::input(&self.search_input, TextStyle::new(15.0, ColorRole::Text), SEARCH_LABEL, SEARCH_LABEL)
            .key(SEARCH_LABEL);
        let search = search.on_press(PickerMessage::SelectFirstMatch).height(36.0).fill(ColorRole::Panel);
        page.build(
            "Mods",
            search,
            Some(page.build_tabs(self.tab, PickerMessage::ShowTab)),
            &format!("{}{}", self.tab, self.search_input.text()),
            list_items,
        )
    }

    fn update(&mut self, message: &PickerMessage, model: &mut Model) -> Result<Transition> {
        let mut retained_mods = self.selected_mods.clone();
        match message {
            PickerMessage::ShowTab(tab) => self.show_tab(*tab),
            PickerMessage::EditOption(action) => self.options.update(action, model)?,
            PickerMessage::PlayDailyGame => {
                model.start_daily_game(model.services.clock.today());
                return Ok(Transition::CloseAll);
            }
            PickerMessage::SelectGame(name_or_path) => {
                retained_mods.retain(|selected_mod| self.is_modifier(selected_mod));
                self.select_mods(model, (name_or_path != BASE_MOD).then_some(name_or_path), retained_mods, None)?;
                return Ok(Transition::CloseAll);
            }
            PickerMessage::ToggleModifier(name_or_path) => {
                retained_mods.retain(|selected_mod| selected_mod != name_or_path);
                self.select_mods(
                    model,
                    None,
                    retained_mods,
                    (!self.selected_mods.contains(name_or_path)).then_some(name_or_path),
                )?;
            }
            PickerMessage::SelectFirstMatch => {
                let first =
                    self.build_search_results(model).into_iter().next().filter(|_| !self.search_input.is_empty());
                return first.map_or(Ok(Transition::Consumed), |(message, _)| self.update(&message, model));
            }
            PickerMessage::SelectTheme(name) => model.select_theme(name.clone())?,
        }
        Ok(Transition::Consumed)
    }

    fn poll_jobs(&mut self, _: &mut Model) -> Result<Transition> {
        while let Some(update) = Job::take_next(&mut self.load_job)? {
            match update {
                PickerUpdate::Previews(batch) => self.previews.extend(batch),
                PickerUpdate::IgnoredMods(errors) => self.ignored_mods = errors,
                PickerUpdate::DailyPreview(preview) => self.daily_preview = Some(preview),
                PickerUpdate::Calendar(calendar) => self.calendar = calendar,
                PickerUpdate::BestNote(name_or_path, note) => _ = self.best_score_notes.insert(name_or_path, note),
                PickerUpdate::PlayedOrders(orders) => self.played_orders = orders,
                PickerUpdate::Finished => self.load_job = None,
            }
        }
        Ok(Transition::Consumed)
    }

    fn handle_key_action(&mut self, action: KeyAction, _: &mut Model) -> Result<Transition> {
        match action {
            KeyAction::Command(Command::Search) => return Ok(Transition::Focus(NodeId::from_key(SEARCH_LABEL))),
            KeyAction::Command(Command::Back)
                if self.options.active_input.is_some() || !self.search_input.is_empty() =>
            {
                self.show_tab(self.tab)
            }
            _ => return Ok(Transition::Ignored),
        }
        Ok(Transition::Consumed)
    }

    fn switch_tab(&mut self, is_next: bool) -> bool {
        self.show_tab(self.tab.adjacent(is_next));
        true
    }

    /// Each displayed preview stays until its replacement has loaded.
    fn refresh(&mut self, model: &mut Model) {
        let files = model.settings.files();
        let mut names = files.list_mod_names();
        // User mods are listed first, so that a new file is visible without scrolling.
        names.sort_by_cached_key(|name| (is_bundled_mod(name), name != BASE_MOD));
        self.selected_mods = model.settings.selected_mods();
        self.available_mods = self
            .selected_mods
            .iter()
            .filter(|name_or_path| !names.contains(name_or_path))
            .chain(&names)
            .cloned()
            .collect();
        let suggested_name = model.selected_rules().and_then(|rules| rules.suggested_theme());
        self.suggested_theme = suggested_name.and_then(|suggested_name| {
            files.list_theme_names().into_iter().find(|name| name.eq_ignore_ascii_case(suggested_name))
        });
        self.today = model.services.clock.today();
        self.best_score_notes.clear();
        self.start_loading(model);
    }

    fn has_text_input(&self) -> bool {
        true
    }

    fn is_loading(&self) -> bool {
        self.load_job.is_some()
            && self.available_mods.iter().any(|name_or_path| !self.previews.contains_key(name_or_path))
    }
}

fn read_played_orders(store: &Store) -> Vec<Vec<String>> {
    let mut records = store.read_records(|key| StackKey::parse_mod_names(key).len() > 1);
    let get_best_score = |record: &GameRecord| record.best_score_path.as_ref().map_or(f64::MIN, |path| path.score);
    records.sort_by(|a, b| get_best_score(b).total_cmp(&get_best_score(a)));
    let mut seen_keys = HashSet::new();
    let keys = records.iter().map(|record| &record.stack_key).filter(|key| seen_keys.insert(*key));
    keys.map(|key| StackKey::parse_mod_names(key)).collect()
}

fn format_best_note(statistics: &Statistics) -> Option<String> {
    let Some(score) = statistics.ranked_totals.best_score.map(format_rounded) else {
        return Some(format!("Earlier best {}", format_rounded(statistics.earlier_rules.first()?.totals.best_score?)));
    };
    Some(if statistics.ranked_totals.win_count > 0 {
        format!("✓ Won · Best {score}")
    } else {
        format!("Best {score}")
    })
}

fn has_word_starting_with(text: &str, prefix: &str) -> bool {
    text.match_indices(prefix).any(|(offset, _)| !text[..offset].ends_with(|before: char| before.is_ascii_alphabetic()))
}
