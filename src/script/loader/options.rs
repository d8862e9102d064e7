//! Implements `option(key, default, { ... })`, which declares a setting and returns the player's value for it.

use std::cell::RefCell;
use std::rc::Rc;

use mlua::{Function, IntoLua, Lua, Value};

use crate::bail;
use crate::common::{Error, ModSource, ModStack, OptionOverride, OptionValue, Result, text};
use crate::script::values::{TableReader, read_finite, read_list_with, read_string, round_float_error, type_error};

pub const OPTION_FIELDS: [&str; 5] = ["min", "max", "step", "choices", "help"];

const MAX_OPTIONS: usize = 64;

/// Collects the options that one mod declares while it loads.
pub struct OptionCollector {
    overrides: Vec<OptionOverride>,
    /// This is `None` after the mod has loaded.
    options: RefCell<Option<Vec<OptionInfo>>>,
}

impl OptionCollector {
    pub fn new(stack: &ModStack, source: &ModSource) -> Rc<Self> {
        let overrides = stack.option_overrides.iter().filter(|entry| entry.mod_name.eq_ignore_ascii_case(&source.name));
        Rc::new(Self { overrides: overrides.cloned().collect(), options: RefCell::new(Some(Vec::new())) })
    }

    /// Creates the mod's global `option`.
    pub fn create_function(self: &Rc<Self>, lua: &Lua) -> Result<Function> {
        let collector = self.clone();
        Ok(lua.create_function(move |lua, (key, default, limits): (Value, Value, Value)| {
            (&collector.add_option(OptionInfo::declare(&key, &default, &limits)?)?).into_lua(lua)
        })?)
    }

    /// Returns the declared options. Fails if an override has an unknown key or an invalid value.
    pub fn finish(&self, source: &ModSource) -> Result<Vec<OptionInfo>> {
        let mut options = self.options.take().unwrap_or_default();
        options.iter_mut().try_for_each(|option| option.apply_overrides(&self.overrides))?;
        let keys = || options.iter().map(|option| &option.key);
        if let Some(unknown) =
            self.overrides.iter().find(|entry| !keys().any(|key| key.eq_ignore_ascii_case(&entry.key)))
        {
            let reason = text::format_unknown_name("option", &unknown.key, keys());
            let error = Error::new(format!("for the mod `{}`: {reason}", source.name));
            return Err(error.with_location(unknown.location.clone()));
        }
        Ok(options)
    }

    /// Returns the option's effective value.
    fn add_option(&self, mut option: OptionInfo) -> Result<OptionValue> {
        let Some(options) = &mut *self.options.borrow_mut() else {
            bail!("`option` works only while the file loads; call it at the top level")
        };
        // `finish` reports an invalid override, so that the error has the override's location and not this call's.
        _ = option.apply_overrides(&self.overrides);
        match options.iter().find(|earlier| earlier.key.eq_ignore_ascii_case(&option.key)) {
            Some(earlier) if *earlier == option => {}
            Some(_) => bail!("the option `{}` is declared twice, in different ways", option.key),
            None if options.len() == MAX_OPTIONS => bail!("a mod has a limit of {MAX_OPTIONS} options"),
            None => options.push(option.clone()),
        }
        Ok(option.value)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct OptionInfo {
    pub key: String,
    pub default: OptionValue,
    pub value: OptionValue,
    /// Whether the player set `value`, even if it equals the default.
    pub is_overridden: bool,
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub step: Option<f64>,
    pub choices: Vec<OptionValue>,
    pub help: String,
}

impl OptionInfo {
    fn declare(key: &Value, default: &Value, limits: &Value) -> Result<Self> {
        let name = read_string(key).filter(|key| !key.is_empty() && !key.contains(['.', '=']));
        let key = name.ok_or_else(|| type_error("`option` got as its key", key, "a name with no `.` or `=`"))?;
        let default = read_option_value(default).ok_or_else(|| {
            type_error(format!("the default of `{key}` is"), default, "a number, a string or a boolean")
        })?;
        let value = default.clone();
        let choices = Vec::new();
        let help = String::new();
        let mut option =
            Self { key, default, value, is_overridden: false, min: None, max: None, step: None, choices, help };
        if !limits.is_nil() {
            let limits = TableReader::new(limits, "the third argument of `option`", &OPTION_FIELDS)?;
            let read_choice = |choice: &Value| {
                read_option_value(choice)
                    .filter(|choice| std::mem::discriminant(choice) == std::mem::discriminant(&option.default))
            };
            let choices = limits
                .get("choices", "a list of values of the default's type", |list| read_list_with(list, read_choice))?;
            option.choices = choices.unwrap_or_default();
            option.min = limits.get("min", "a number", read_finite)?;
            option.max = limits.get("max", "a number", read_finite)?;
            option.step =
                limits.get("step", "a number above 0", |step| read_finite(step).filter(|step| *step > 0.0))?;
            option.help = limits.get("help", "a string", read_string)?.unwrap_or_default();
        }
        if option.validate_value(&option.default).is_none() {
            bail!("the default of `{}` is {}; expected {}", option.key, option.default, option.describe_range());
        }
        Ok(option)
    }

    /// Applies the last of `overrides` that has this option's key. Fails if its value is invalid.
    fn apply_overrides(&mut self, overrides: &[OptionOverride]) -> Result<()> {
        let Some(entry) = overrides.iter().rfind(|entry| entry.key.eq_ignore_ascii_case(&self.key)) else {
            return Ok(());
        };
        self.value = self.validate_value(&entry.value).ok_or_else(|| {
            let name = format!("{}.{}", entry.mod_name, self.key);
            let value = entry.value.to_string();
            let message = match &self.default {
                OptionValue::Text(_) => {
                    let choices = self.choices.iter().map(ToString::to_string);
                    format!("for `{name}`: {}", text::format_unknown_name("value", &value, choices))
                }
                _ => format!("`{name}` cannot be {}; expected {}", text::truncate(&value, 40), self.describe_range()),
            };
            Error::new(message).with_location(entry.location.clone())
        })?;
        self.is_overridden = true;
        Ok(())
    }

    /// Describes the valid values, as in "a whole number from 1 to 9".
    pub fn describe_range(&self) -> String {
        if !self.choices.is_empty() {
            return format!(
                "one of {}",
                self.choices.iter().map(|choice| choice.to_string()).collect::<Vec<_>>().join(", ")
            );
        }
        let kind = match (&self.default, self.step) {
            (OptionValue::Bool(_), _) => return "true or false".to_owned(),
            (OptionValue::Text(_), _) => return "any text".to_owned(),
            (_, None) => "a number".to_owned(),
            (_, Some(1.0)) => "a whole number".to_owned(),
            (_, Some(step)) => format!("a multiple of {step}"),
        };
        match (self.min, self.max) {
            (Some(min), Some(max)) => format!("{kind} from {min} to {max}"),
            (Some(min), None) => format!("{kind} of at least {min}"),
            (None, Some(max)) => format!("{kind} of at most {max}"),
            (None, None) => kind,
        }
    }

    /// Returns the valid value after or before the current one. Choices wrap around.
    pub fn next_value(&self, is_increase: bool) -> Option<OptionValue> {
        if let Some(index) = self.choices.iter().position(|choice| *choice == self.value) {
            let count = self.choices.len();
            return Some(self.choices[(index + if is_increase { 1 } else { count - 1 }) % count].clone());
        }
        let next = match self.value {
            OptionValue::Text(_) => return None,
            OptionValue::Bool(value) => OptionValue::Bool(!value),
            OptionValue::Number(number) => {
                OptionValue::Number(self.next_number(number, if is_increase { 1.0 } else { -1.0 }))
            }
        };
        self.validate_value(&next).filter(|next| *next != self.value)
    }

    fn next_number(&self, number: f64, sign: f64) -> f64 {
        // The epsilon makes a number that is already a multiple of the step advance to the next multiple.
        let nudged = number + sign * 1e-9 * number.abs().max(1.0);
        let step = self.step.unwrap_or_else(|| self.default_step(nudged));
        let multiple = if sign > 0.0 { (nudged / step).ceil() } else { (nudged / step).floor() };
        round_float_error(multiple * step).max(self.min.unwrap_or(f64::MIN)).min(self.max.unwrap_or(f64::MAX))
    }

    /// Returns the unit of the leading digit of `number`, so that the values run 900, 1000, 2000.
    fn default_step(&self, number: f64) -> f64 {
        let is_narrow = self.max.zip(self.min).is_some_and(|(max, min)| max - min <= 2.0);
        let is_whole = matches!(self.default, OptionValue::Number(default) if default.fract() == 0.0);
        if is_narrow { 0.1 } else { 10_f64.powf(number.abs().log10().floor()).max(if is_whole { 1.0 } else { 0.1 }) }
    }

    /// Converts `input` to this option's type, if the result is valid. A command-line flag passes every value as text.
    pub fn validate_value(&self, input: &OptionValue) -> Option<OptionValue> {
        let input_text = input.to_string();
        let value = match self.default {
            OptionValue::Bool(_) => OptionValue::Bool(input_text.to_lowercase().parse().ok()?),
            OptionValue::Number(_) => {
                OptionValue::Number(input_text.trim().parse().ok().filter(|number| self.is_valid_number(*number))?)
            }
            OptionValue::Text(_) => OptionValue::Text(input_text.clone()),
        };
        if self.choices.is_empty() || self.choices.contains(&value) {
            return Some(value);
        }
        self.choices.iter().find(|choice| choice.to_string().eq_ignore_ascii_case(&input_text)).cloned()
    }

    fn is_valid_number(&self, number: f64) -> bool {
        let is_multiple = |step: f64| (number / step - (number / step).round()).abs() < 1e-9;
        number.is_finite()
            && self.min.is_none_or(|min| number >= min)
            && self.max.is_none_or(|max| number <= max)
            && self.step.is_none_or(is_multiple)
    }
}

impl IntoLua for &OptionValue {
    fn into_lua(self, lua: &Lua) -> mlua::Result<Value> {
        match self {
            OptionValue::Bool(value) => value.into_lua(lua),
            OptionValue::Number(number) => number.into_lua(lua),
            OptionValue::Text(text) => text.as_str().into_lua(lua),
        }
    }
}

fn read_option_value(value: &Value) -> Option<OptionValue> {
    let bool_value = value.as_boolean().map(OptionValue::Bool);
    bool_value
        .or_else(|| read_finite(value).map(OptionValue::Number))
        .or_else(|| read_string(value).map(OptionValue::Text))
}
