//! The replay file format: a game's inputs as TOML. A replay names its mods and never contains their code.

use std::collections::{BTreeMap, HashMap};
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::bail;
use crate::common::{Error, OptionValue, Result, SourceLocation, text};
use crate::engine::{
    FiniteF64, Input, Position, Rules, RulesConfig, StartParameters, StateKey, StateTable, StateValue, Tile, notation,
};

/// Format 2 adds `profile`, and format 3 `synced_profiles`. A replay is written in the lowest sufficient format.
const FORMAT_VERSION: u32 = 3;
/// In the legend, this verb is followed by a 1-based index into `synced_profiles`.
const SYNC_VERB: &str = "sync";
const LETTERS_PER_LINE: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Replay {
    format: u32,
    seed: u64,
    /// `None` unless the board is resizable.
    pub size: Option<String>,
    /// The initial tiles, if the game started from a custom board.
    board: Option<String>,
    /// The profile that the game started with.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    profile: ProfileEntries,
    /// The profiles that replaced the game's own during play.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    synced_profiles: Vec<ProfileEntries>,
    /// One key of `legend` for each input.
    inputs: String,
    legend: BTreeMap<char, String>,
    end: FinalState,
    /// The stack, starting with the base mod.
    pub mods: Vec<ReplayMod>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReplayMod {
    pub name: String,
    pub hash: String,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub options: BTreeMap<String, OptionValue>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct FinalState {
    board: String,
    #[serde(serialize_with = "crate::common::numbers::serialize_as_integer_if_whole")]
    score: f64,
    moves: u64,
}

impl Replay {
    pub const MAX_FILE_SIZE_MB: u64 = 32;

    pub fn new(
        mods: Vec<ReplayMod>,
        rules: &impl Rules,
        is_resizable: bool,
        start_parameters: &StartParameters,
        inputs: &[Input],
        final_position: &Position,
    ) -> Self {
        let layout = &rules.config().layout;
        let profile = encode_profile(&start_parameters.profile);
        let mut legend = BTreeMap::new();
        let mut letters = HashMap::new();
        let mut encoded_inputs = String::new();
        let mut synced_profiles = Vec::new();
        let mut format_input = |input: &Input| match input {
            Input::SyncProfile(profile) => {
                synced_profiles.push(encode_profile(profile));
                format!("{SYNC_VERB} {}", synced_profiles.len())
            }
            _ => notation::format_input(layout, input),
        };
        for (index, input) in inputs.iter().enumerate() {
            encoded_inputs
                .push(*letters.entry(input).or_insert_with(|| add_to_legend(&mut legend, format_input(input))));
            if index % LETTERS_PER_LINE == LETTERS_PER_LINE - 1 || index == inputs.len() - 1 {
                encoded_inputs.push('\n');
            }
        }
        Self {
            format: match (profile.is_empty(), synced_profiles.is_empty()) {
                (true, true) => 1,
                (false, true) => 2,
                (_, false) => 3,
            },
            profile,
            synced_profiles,
            seed: start_parameters.seed,
            size: is_resizable.then(|| layout.size.to_string()),
            board: start_parameters.format_board(rules),
            inputs: encoded_inputs,
            legend,
            end: FinalState::from_position(rules.config(), final_position),
            mods,
        }
    }

    pub fn parse(file: &str, source: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct FormatHeader {
            format: u32,
        }
        let convert_error = |summary: &str, error: toml::de::Error| {
            let line = error
                .span()
                .map(|span| source.as_bytes()[..span.start].iter().filter(|&&byte| byte == b'\n').count() + 1);
            let message = format!("{summary}: {}", text::truncate(error.message(), 200));
            Error::new(message).with_location(SourceLocation { file: file.to_owned(), line })
        };
        let parse_header = || {
            toml::from_str::<FormatHeader>(source)
                .map_err(|error| convert_error("this is not a replay, or a corrupt one", error))
        };
        let replay = toml::from_str::<Self>(source);
        // A newer format may fail to parse, so `format` is then read separately.
        let format =
            replay.as_ref().map_or_else(|_| parse_header().map(|header| header.format), |replay| Ok(replay.format))?;
        if !(1..=FORMAT_VERSION).contains(&format) {
            let message =
                format!("this replay is in format {format}, but this lua2048 reads up to format {FORMAT_VERSION}");
            return Err(Error::new(message)
                .with_hint("update the game")
                .with_location(SourceLocation::from_file(file)));
        }
        replay.map_err(|error| convert_error("this replay is corrupt", error))
    }

    /// Writes `STEM.replay` in `directory`. If that exists, appends the first unused number, as in `STEM-2.replay`.
    pub fn save(&self, directory: &Path, stem: &str) -> Result<PathBuf> {
        let text = format!(
            "# A game of lua2048. Watch it with: lua2048 replay FILE\n{}",
            toml::to_string(self).map_err(Error::new)?
        );
        let stem: String = stem.chars().take(80).map(|c| if c.is_alphanumeric() { c } else { '-' }).collect();
        let write = || {
            std::fs::create_dir_all(directory)?;
            let mut candidates = (1..).map(|number| {
                directory.join(if number == 1 { format!("{stem}.replay") } else { format!("{stem}-{number}.replay") })
            });
            let path = candidates.find(|path| !path.exists()).expect("the range is unbounded");
            std::fs::File::create_new(&path)?.write_all(text.as_bytes()).map(|()| path)
        };
        write().map_err(|error| Error::new(format!("cannot write a replay in {}: {error}", directory.display())))
    }

    pub fn parse_start_parameters(&self) -> Result<StartParameters> {
        Ok(StartParameters {
            profile: decode_profile(&self.profile)?,
            board_text: self.board.clone(),
            ..StartParameters::from_seed(self.seed)
        })
    }

    pub fn parse_inputs(&self, config: &RulesConfig) -> Result<Vec<Input>> {
        let mut legend = HashMap::new();
        for (letter, command) in &self.legend {
            let (verb, argument) = command.split_once(' ').unwrap_or((command, ""));
            let input = match verb {
                SYNC_VERB => Input::SyncProfile(self.read_synced_profile(argument)?),
                _ => notation::parse_input(config, verb, argument)?,
            };
            legend.insert(*letter, input);
        }
        let unknown_letter_error = |letter| Error::new(format!("this replay is corrupt: `legend` has no `{letter}`"));
        let letters = self.inputs.chars().filter(|letter| !letter.is_whitespace());
        letters.map(|letter| legend.get(&letter).cloned().ok_or_else(|| unknown_letter_error(letter))).collect()
    }

    fn read_synced_profile(&self, number: &str) -> Result<StateTable> {
        let index = number.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
        let Some(profile) = index.and_then(|index| self.synced_profiles.get(index)) else {
            bail!("this replay is corrupt: `synced_profiles` has no entry `{}`", text::truncate(number, 40));
        };
        decode_profile(profile)
    }

    /// Fails unless `final_position`, the result of playing the inputs, matches the `end` table.
    pub fn verify_final_state(&self, config: &RulesConfig, final_position: &Position) -> Result<()> {
        let expected = &self.end;
        let actual = FinalState::from_position(config, final_position);
        if (actual.score, actual.moves) != (expected.score, expected.moves) {
            bail!(
                "the file says {} points in {} moves, but its inputs give {} in {}",
                expected.score,
                expected.moves,
                actual.score,
                actual.moves
            );
        }
        if actual.board != expected.board {
            bail!("its inputs produce a board that differs from `end.board`");
        }
        Ok(())
    }
}

impl FinalState {
    fn from_position(config: &RulesConfig, position: &Position) -> Self {
        Self {
            board: notation::format_board(&config.layout_for(position), &position.cells),
            score: position.score.get(),
            moves: position.move_count,
        }
    }
}

/// Returns the letter assigned to `command`: the initial of its last word if that is unused, so `move left` is `l`.
fn add_to_legend(legend: &mut BTreeMap<char, String>, command: String) -> char {
    let initial = command.rsplit(' ').next().and_then(|word| word.chars().next());
    let mut letters = initial.into_iter().chain(('0'..).filter(|c| c.is_alphanumeric()));
    let letter =
        letters.find(|c| c.is_alphanumeric() && !legend.contains_key(c)).expect("there are more letters than cells");
    legend.insert(letter, command);
    letter
}

/// A profile as key-value pairs. A TOML table could not represent integer keys or keys that are not UTF-8.
type ProfileEntries = Vec<(ProfileValue, ProfileValue)>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a profile key or value")]
enum ProfileValue {
    Bool(bool),
    Number(#[serde(serialize_with = "crate::common::numbers::serialize_as_integer_if_whole")] f64),
    Text(String),
    Table(ProfileEntries),
    Tile {
        tile: String,
    },
    /// A string that is not UTF-8.
    Bytes {
        bytes: Vec<u8>,
    },
}

fn encode_profile(state: &StateTable) -> ProfileEntries {
    let encode_string = |bytes: &[u8]| match str::from_utf8(bytes) {
        Ok(text) => ProfileValue::Text(text.to_owned()),
        Err(_) => ProfileValue::Bytes { bytes: bytes.to_vec() },
    };
    let encode_entry = |(key, value): (&StateKey, &StateValue)| {
        let key = match key {
            StateKey::Index(index) => ProfileValue::Number(*index as f64),
            StateKey::Name(name) => encode_string(name),
        };
        let value = match value {
            StateValue::Flag(flag) => ProfileValue::Bool(*flag),
            StateValue::Number(number) => ProfileValue::Number(number.get()),
            StateValue::Text(bytes) => encode_string(bytes),
            StateValue::Tile(tile) => ProfileValue::Tile { tile: tile.to_string() },
            StateValue::Table(inner) => ProfileValue::Table(encode_profile(inner)),
        };
        (key, value)
    };
    state.entries().map(encode_entry).collect()
}

fn decode_profile(entries: &ProfileEntries) -> Result<StateTable> {
    let decode_entry = |(key, value): &(ProfileValue, ProfileValue)| {
        let key = match decode_value(key)? {
            StateValue::Text(name) => StateKey::Name(name),
            StateValue::Number(number) => StateKey::Index(number.to_integer().ok_or_else(invalid_profile_error)?),
            _ => return Err(invalid_profile_error()),
        };
        Ok((key, decode_value(value)?))
    };
    entries.iter().map(decode_entry).collect()
}

fn decode_value(value: &ProfileValue) -> Result<StateValue> {
    Ok(match value {
        ProfileValue::Bool(flag) => StateValue::Flag(*flag),
        ProfileValue::Number(number) => StateValue::Number(FiniteF64::new(*number).ok_or_else(invalid_profile_error)?),
        ProfileValue::Text(text) => StateValue::Text(text.as_bytes().into()),
        ProfileValue::Bytes { bytes } => StateValue::Text(bytes[..].into()),
        ProfileValue::Table(entries) => StateValue::Table(decode_profile(entries)?),
        ProfileValue::Tile { tile } => StateValue::Tile(tile.parse::<Tile>()?),
    })
}

fn invalid_profile_error() -> Error {
    Error::new("this replay is corrupt: a profile has an invalid key or a non-finite number")
}
