//! The settings tab in which the player rebinds keys by pressing them.

use strum::IntoEnumIterator;

use crate::bail;
use crate::common::Result;
use crate::common::text::capitalize;
use crate::engine::Rules;
use crate::input::{KeyChord, KeyPress};
use crate::media::ColorRole;
use crate::model::Model;
use crate::settings::{BindingTarget, Command, ConfigEdit};
use crate::ui::widgets::{self, ButtonVariant};
use crate::ui::{MenuPage, Message, Node, TextStyle};

#[derive(Default)]
pub struct KeysTab {
    /// The slot that the next key press is bound to.
    pub capturing_slot: Option<KeySlot>,
}

/// A binding target and an index into its keys. An index equal to the key count adds a key.
#[derive(Clone, PartialEq)]
pub struct KeySlot(BindingTarget, usize);

pub enum RebindAction {
    StartCapture(KeySlot),
    Remove,
    ResetAll,
}

struct BindingRow {
    target: BindingTarget,
    title: String,
    keys: Vec<KeyChord>,
    /// Whether the keys are matched by their physical position, which is the case for moves.
    uses_physical_keys: bool,
}

impl KeysTab {
    pub fn view<M: Message>(&self, model: &Model, page: &MenuPage, to_message: fn(RebindAction) -> M) -> Vec<Node<M>> {
        let has_changes = !model.settings.loaded.keymap.list_customized_targets().is_empty();
        vec![
            widgets::build_note(
                "Pick a key to change it, or + to add one. Then press the new key. Delete removes it, and Esc cancels.",
            ),
            Node::column(list_bindings(model).iter().map(|row| self.build_row(row, model, page, to_message))).gap(4.0),
            widgets::build_button(
                "Reset all keys",
                ButtonVariant::from_enabled(has_changes),
                to_message(RebindAction::ResetAll),
            ),
        ]
    }

    pub fn update(&mut self, action: &RebindAction, model: &mut Model) -> Result<()> {
        match (action, self.capturing_slot.take()) {
            (RebindAction::StartCapture(slot), previous_slot) => {
                self.capturing_slot = Some(slot.clone()).filter(|slot| Some(slot) != previous_slot.as_ref());
                model
                    .services
                    .announce(if self.capturing_slot.is_some() { "Press the new key." } else { "" }.to_owned());
                Ok(())
            }
            (RebindAction::Remove, previous_slot) => previous_slot.map_or(Ok(()), |slot| bind_key(&slot, None, model)),
            (RebindAction::ResetAll, _) => {
                let targets = model.settings.loaded.keymap.list_customized_targets();
                targets.into_iter().try_for_each(|target| model.apply_edit(ConfigEdit::Keys(target, None), false))
            }
        }
    }

    /// Binds `key` to the capturing slot, if there is one. A modifier key alone is ignored.
    pub fn capture_key(&mut self, key: &KeyPress, model: &mut Model) -> Result<()> {
        let Some(slot) = self.capturing_slot.clone().filter(|_| !key.is_repeat) else { return Ok(()) };
        let Some(row) = list_bindings(model).into_iter().find(|row| row.target == slot.0) else { return Ok(()) };
        let Some(chord) = key.to_chord(row.uses_physical_keys) else { return Ok(()) };
        self.capturing_slot = None;
        match chord.to_config_string().as_str() {
            "escape" => Ok(()),
            "delete" if slot.1 < row.keys.len() => bind_key(&slot, None, model),
            _ => bind_key(&slot, Some(chord), model),
        }
    }

    fn build_row<M: Message>(
        &self,
        row: &BindingRow,
        model: &Model,
        page: &MenuPage,
        to_message: fn(RebindAction) -> M,
    ) -> Node<M> {
        let build_slot_button = |index: usize, key_name: &str, accessible_name: String| {
            let slot = KeySlot(row.target.clone(), index);
            let (key_name, variant) = if self.capturing_slot.as_ref() == Some(&slot) {
                ("Press a key", ButtonVariant::Active)
            } else {
                (key_name, ButtonVariant::Secondary)
            };
            widgets::build_button(key_name, variant, to_message(RebindAction::StartCapture(slot)))
                .height(30.0)
                .min_width(30.0)
                .padding(8.0, 0.0)
                .with_label(accessible_name)
                .key(("key", &row.title, matches!(row.target, BindingTarget::ModInput(_)), index))
        };
        let mut buttons = Vec::new();
        for (index, chord) in row.keys.iter().enumerate() {
            let label = if row.uses_physical_keys {
                model.keyboard_layout.synthesize_physical_press(chord).logical_key
            } else {
                None
            };
            let key_name = KeyChord { key: label.unwrap_or(chord.key.clone()), ..chord.clone() }.to_string();
            buttons.push(build_slot_button(index, &key_name, format!("{}: {key_name}", row.title)));
        }
        match &self.capturing_slot {
            Some(KeySlot(target, index)) if *target == row.target && *index < row.keys.len() => {
                buttons.push(
                    widgets::build_button("Remove", ButtonVariant::Primary, to_message(RebindAction::Remove))
                        .height(30.0)
                        .padding(8.0, 0.0),
                );
            }
            _ => buttons.push(build_slot_button(row.keys.len(), "+", format!("Add a key for {}", row.title))),
        }
        let title = Node::text(&row.title, TextStyle::new(15.0, ColorRole::Text).wrapped());
        let title_width = if page.is_narrow() { 90.0 } else { 160.0 };
        let title = Node::row([title.flex_shrink()]).align_center().min_height(30.0).width(title_width);
        Node::row([title, Node::row(buttons).flex_wrap().gap(4.0).flex_fill()]).gap(8.0)
    }
}

/// Lists the actions and directions of the current mods, and then the commands that can be rebound.
fn list_bindings(model: &Model) -> Vec<BindingRow> {
    let keymap = &model.settings.loaded.keymap;
    let create_mod_row = |name: &str, default_keys: &[KeyChord], uses_physical_keys| BindingRow {
        target: BindingTarget::ModInput(name.to_owned()),
        title: capitalize(name),
        keys: keymap.get_mod_keys(name).unwrap_or(default_keys).to_vec(),
        uses_physical_keys,
    };
    let mut rows = Vec::new();
    if let Some(config) = model.selected_rules().map(Rules::config) {
        rows.extend(config.actions.iter().map(|action| create_mod_row(&action.name, &action.keys, false)));
        let directions = config.layout.direction_ids().map(|id| config.layout.direction(id));
        let custom_directions = directions
            .filter(|direction| !direction.keys.is_empty() || Command::from_direction_name(&direction.name).is_none());
        rows.extend(custom_directions.map(|direction| create_mod_row(&direction.name, &direction.keys, true)));
    }
    rows.extend(Command::iter().filter(|command| !is_required_by_menus(*command)).map(|command| BindingRow {
        target: BindingTarget::Command(command),
        title: command.title(),
        keys: keymap.get_command_keys(command).to_vec(),
        uses_physical_keys: command.direction_name().is_some(),
    }));
    rows
}

fn is_required_by_menus(command: Command) -> bool {
    matches!(command, Command::Select | Command::Back | Command::Next | Command::Previous)
}

/// If `chord` is `None`, the slot's key is removed.
fn bind_key(KeySlot(target, index): &KeySlot, chord: Option<KeyChord>, model: &mut Model) -> Result<()> {
    let Some(BindingRow { mut keys, .. }) = list_bindings(model).into_iter().find(|row| row.target == *target) else {
        return Ok(());
    };
    if *index < keys.len() {
        keys.remove(*index);
    }
    if let Some(chord) = chord.filter(|chord| !keys.contains(chord)) {
        unbind_conflicting_key(&chord, target, model)?;
        keys.insert((*index).min(keys.len()), chord);
    }
    model.apply_edit(ConfigEdit::Keys(target.clone(), Some(keys)), false)
}

/// A mod's key only shadows a command's key while that mod is selected, so the command keeps its binding.
fn unbind_conflicting_key(chord: &KeyChord, target: &BindingTarget, model: &mut Model) -> Result<()> {
    let keymap = &model.settings.loaded.keymap;
    let has_conflict =
        |other: &Command| keymap.get_command_keys(*other).contains(chord) && BindingTarget::Command(*other) != *target;
    let Some(other) = Command::iter().find(has_conflict) else { return Ok(()) };
    let remaining_keys: Vec<_> = keymap.get_command_keys(other).iter().filter(|key| *key != chord).cloned().collect();
    if is_required_by_menus(other) {
        bail!("The menus need {chord}. Choose another key.");
    }
    if let BindingTarget::Command(_) = target {
        model.services.messages.notify(format!("{chord} was a key for {}, and no longer is.", other.title()));
        model.apply_edit(ConfigEdit::Keys(BindingTarget::Command(other), Some(remaining_keys)), false)?;
    }
    Ok(())
}
