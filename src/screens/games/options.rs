//! The picker's tab for the board size and the options of the current mods.

use crate::bail;
use crate::common::text::capitalize;
use crate::common::{BoardSize, OptionValue, Result};
use crate::engine::Rules;
use crate::media::ColorRole;
use crate::model::Model;
use crate::script::{LuaRules, OptionInfo};
use crate::settings::ConfigEdit;
use crate::ui::widgets::{self, ButtonVariant};
use crate::ui::{MenuPage, Message, Node, TextInput, TextStyle};

#[derive(Default)]
pub struct OptionsTab {
    /// The option whose value is being typed, and its text input.
    pub active_input: Option<(OptionId, TextInput)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum OptionId {
    Width,
    Height,
    /// The index of the mod in the stack, and the index of the option in the mod.
    ModOption(usize, usize),
}

#[derive(Clone)]
pub enum OptionAction {
    Set(OptionId, OptionValue),
    StartEditing(OptionId),
    FinishEditing,
    Reset(OptionId),
}

impl OptionsTab {
    pub fn view<M: Message>(
        &self,
        rules: &LuaRules,
        page: &MenuPage,
        to_message: fn(OptionAction) -> M,
    ) -> Vec<Node<M>> {
        if rules.stack.daily_date.is_some() {
            return vec![widgets::build_note("A daily game is the same for everyone, so it has no options.")];
        }
        let build_row = |id| self.build_row(rules, id, page, to_message);
        let mut list_items = vec![widgets::build_heading("Board")];
        if rules.is_resizable {
            list_items.extend([OptionId::Width, OptionId::Height].into_iter().filter_map(build_row));
        } else {
            list_items.push(widgets::build_note("This board has a shape of its own."));
        }
        for (mod_index, info) in rules.infos.iter().enumerate().filter(|(_, info)| !info.options.is_empty()) {
            list_items.push(widgets::build_heading(&info.name));
            list_items
                .extend((0..info.options.len()).filter_map(|index| build_row(OptionId::ModOption(mod_index, index))));
        }
        list_items.push(
            widgets::build_note("Each choice of options has a saved game and a best score of its own.").margin_top(6.0),
        );
        list_items
    }

    pub fn update(&mut self, action: &OptionAction, model: &mut Model) -> Result<()> {
        match (action, self.active_input.take()) {
            (OptionAction::Set(id, value), _) => set_option(model, *id, Some(value)),
            (OptionAction::Reset(id), _) => set_option(model, *id, None),
            (OptionAction::FinishEditing, Some((id, input))) => {
                set_option(model, id, Some(&OptionValue::Text(input.text())))
            }
            (OptionAction::FinishEditing, None) => Ok(()),
            (OptionAction::StartEditing(id), _) => {
                let option = model.selected_rules().and_then(|rules| get_option_info(rules, *id));
                self.active_input =
                    option.map(|option| (*id, TextInput::with_selected_text(&option.value.to_string())));
                Ok(())
            }
        }
    }

    fn build_row<M: Message>(
        &self,
        rules: &LuaRules,
        id: OptionId,
        page: &MenuPage,
        to_message: fn(OptionAction) -> M,
    ) -> Option<Node<M>> {
        let option = get_option_info(rules, id)?;
        let name = capitalize(&option.key);
        let help = (!option.help.is_empty())
            .then(|| Node::text(&option.help, TextStyle::new(12.5, ColorRole::Muted).wrapped()));
        let text = Node::column([Node::text(&name, TextStyle::new(16.0, ColorRole::Text).bold())]).with_children(help);

        let is_number = matches!(option.value, OptionValue::Number(_)) && option.choices.is_empty();
        let build_step_button = |is_increase: bool, symbols: [&str; 2], verb: &str| {
            let next = option.next_value(is_increase);
            let variant = ButtonVariant::from_enabled(next.is_some());
            let action = OptionAction::Set(id, next.unwrap_or(option.value.clone()));
            let button = widgets::build_button(symbols[usize::from(is_number)], variant, to_message(action));
            button.width(36.0).with_label(format!("{verb} {}", option.key))
        };
        let field = match &self.active_input {
            Some((edited_id, input)) if *edited_id == id => {
                let input = Node::input(input, TextStyle::new(15.0, ColorRole::Text).bold(), &name, "");
                input
                    .on_press(to_message(OptionAction::FinishEditing))
                    .default_focus()
                    .height(36.0)
                    .fill(ColorRole::Background)
                    .outline(ColorRole::Accent)
            }
            _ => {
                let message = to_message(OptionAction::StartEditing(id));
                widgets::build_button(&option.value.to_string(), ButtonVariant::Primary, message)
                    .with_label(format!("{name}: {}", option.value))
            }
        };
        let reset_variant = ButtonVariant::from_enabled(option.is_overridden);
        let reset_button = widgets::build_button("Reset", reset_variant, to_message(OptionAction::Reset(id)))
            .width(64.0)
            .with_label(format!("Reset {}", option.key));
        let field = field.key(id).with_description(&option.help).flex_fill();
        let controls = Node::row([
            build_step_button(false, ["‹", "−"], "Lower"),
            field,
            build_step_button(true, ["›", "+"], "Raise"),
            reset_button,
        ])
        .gap(4.0);

        let row = if page.is_narrow() {
            Node::column([text, controls])
        } else {
            Node::row([text.flex_fill(), controls.width(256.0)]).align_center()
        };
        Some(row.gap(8.0).padding(12.0, 10.0).fill(ColorRole::Panel))
    }
}

/// If `value` is `None`, the option is reset to its default.
fn set_option(model: &mut Model, id: OptionId, value: Option<&OptionValue>) -> Result<()> {
    let Some(rules) = model.selected_rules() else { return Ok(()) };
    let Some(option) = get_option_info(rules, id) else { return Ok(()) };
    let value = match value.map(|value| (value, option.validate_value(value))) {
        Some((value, None)) => bail!("`{}` cannot be {value}; expected {}", option.key, option.describe_range()),
        Some((_, valid_value)) => valid_value,
        None => None,
    };
    let size = rules.config().layout.size;
    // A size includes the unchanged dimension, which must not be written to the config if it came from `--size`.
    let is_session_only =
        value.is_some() && !matches!(id, OptionId::ModOption(..)) && model.settings.has_size_from_flag();
    let edit = match (id, value) {
        (OptionId::ModOption(mod_index, _), value) => {
            ConfigEdit::Option { mod_name: rules.infos[mod_index].id.clone(), key: option.key, value }
        }
        (OptionId::Width, Some(width)) => ConfigEdit::Size(Some(format!("{width}x{}", size.height).parse()?)),
        (OptionId::Height, Some(height)) => ConfigEdit::Size(Some(format!("{}x{height}", size.width).parse()?)),
        (_, None) => ConfigEdit::Size(None),
    };
    model.apply_edit(edit, is_session_only)
}

/// The width and the height of the board are described as options too.
fn get_option_info(rules: &LuaRules, id: OptionId) -> Option<OptionInfo> {
    let size = rules.config().layout.size;
    let describe_dimension = |key: &str, length: usize, other_length: usize| OptionInfo {
        key: key.to_owned(),
        default: OptionValue::Number(length as f64),
        value: OptionValue::Number(length as f64),
        is_overridden: rules.stack.size.is_some(),
        min: Some(1.0),
        max: Some((BoardSize::MAX_CELLS / other_length) as f64),
        step: Some(1.0),
        choices: Vec::new(),
        help: String::new(),
    };
    match id {
        OptionId::Width => rules.is_resizable.then(|| describe_dimension("width", size.width, size.height)),
        OptionId::Height => rules.is_resizable.then(|| describe_dimension("height", size.height, size.width)),
        OptionId::ModOption(mod_index, option_index) => rules.infos.get(mod_index)?.options.get(option_index).cloned(),
    }
}
