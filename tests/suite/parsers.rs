//! Tests that the text parsers round-trip their values and never panic.

use std::sync::Arc;

use lua2048::common::{BoardSize, OptionOverride};
use lua2048::engine::notation::{self, SlideExample};
use lua2048::engine::{Cells, FieldValue, FiniteF64, Rules, Tile};
use lua2048::input::KeyChord;
use proptest::prelude::*;

use crate::support::*;

fn generate_tile() -> impl Strategy<Value = Tile> {
    let number = || any::<f64>().prop_filter_map("finite", FiniteF64::new);
    let text = || prop_oneof!["[a-z_./# \"{}=,0-9-]{1,4}", "(?s).{1,4}", "true|false|inf|nan|->"];
    let field = prop_oneof![
        any::<bool>().prop_map(FieldValue::Flag),
        number().prop_map(FieldValue::Number),
        text().prop_map(FieldValue::Text)
    ];
    prop_oneof![
        number().prop_map(Tile::Number),
        text().prop_map(|text| Tile::Text(Arc::new(text))),
        prop::collection::btree_map(text(), field, 1..3).prop_map(|fields| Tile::Table(Arc::new(fields.into()))),
    ]
}

#[test]
fn tiles_are_formatted_canonically() {
    for (text, expected) in [
        ("2.0", "2"),
        ("-0", "0"),
        ("1e3", "1000"),
        (".5", "0.5"),
        ("\"He\"", "He"),
        ("\"4\"", "\"4\""),
        ("\"true\"", "\"true\""),
        ("nan", "nan"),
        ("{ b = x , a = true }", "{a=true,b=x}"),
    ] {
        assert_eq!(text.parse::<Tile>().unwrap().to_string(), expected);
    }
}

proptest! {
    #![proptest_config(create_proptest_config(500))]

    #[test]
    fn a_board_round_trips(tiles in prop::collection::vec(prop::option::of(generate_tile()), 16)) {
        let (layout, cells) = (load_mod_stack(&[]).config().layout.clone(), Cells::from(tiles));
        prop_assert_eq!(notation::parse_board(&layout, &notation::format_board(&layout, &cells)), Ok(cells));
    }

    #[test]
    fn a_parse_error_is_one_line(text in r#"([ ./#{}=,"\\+x×é\n-]|->|2|1e9|ctrl|true|\PC){0,24}"#) {
        let mods = load_mod_stack(&[]);
        let errors = [
            notation::parse_board(&mods.config().layout, &text).err(),
            notation::parse_input(mods.config(), "click", &text).err(),
            text.parse::<SlideExample>().err(),
            text.parse::<KeyChord>().err(),
            text.parse::<BoardSize>().err(),
            text.parse::<OptionOverride>().err(),
        ];
        for error in errors.iter().flatten() {
            prop_assert!(!error.message.is_empty());
            prop_assert!(!error.to_string().contains('\n'), "{}", error);
        }
    }
}
