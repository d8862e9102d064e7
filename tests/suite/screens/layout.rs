//! Layout in windows of any shape. `UPDATE_EXPECT=1 cargo test layout` rewrites the snapshots.

use std::fmt::Write;

use expect_test::expect_file;
use lua2048::app::Event;
use lua2048::engine::Rules;
use lua2048::render::{BoardGeometry, Rect};
use lua2048::ui::AccessibilityRole;

use super::checks::*;
use crate::support::*;

const SMALL_WINDOW_SIZE: [u32; 2] = [260, 300];
const WINDOW_SIZES: [[u32; 2]; 4] = [SMALL_WINDOW_SIZE, [540, 720], [1280, 720], [3840, 2160]];
const TITLE_COLOR: &str = "776e65";

/// The name of each screen, and the keys that lead to it from the previous one.
const SCREEN_TOUR: [(&str, &str); 15] = [
    ("game", "left up"),
    ("games", "m"),
    ("modifiers", "right"),
    ("options", "right"),
    ("settings", "escape o"),
    ("themes", "right"),
    ("keys", "right"),
    ("help", "escape f1"),
    ("all games", "escape t right"),
    ("statistics", "left"),
    ("replay", "tab tab tab tab tab enter"),
    ("review", "v"),
    ("caution", "escape escape i"),
    ("sheet", "escape f9"),
    ("console", "escape f12"),
];

const DISTANT_CELLS_MOD: &str = "return {
    playable = function() return true end,
    board = {
        cells = { { x = 0, y = 0 }, { x = 900, y = 0 }, { x = 0, y = 900 } },
        directions = { { name = 'left', lines = { { 1, 2, 3 } } } },
    },
}";

/// Returns the bounds of the painted board, which may be smaller than its node.
fn get_board_bounds(ui: &mut TestApp) -> Rect {
    let node_rect = ui.find_rect("Board").unwrap();
    BoardGeometry::fit(&ui.mods().config().layout, &ui.app.model().services.theme, node_rect).bounds
}

/// Returns one line for each visible control, with its rectangle, role and label.
fn describe_controls(ui: &mut TestApp) -> String {
    let mut lines = String::new();
    for layout_node in &ui.app.tree().nodes {
        let Rect { x, y, width, height } = layout_node.rect;
        let node = &layout_node.node;
        let is_control =
            node.action.is_some() || matches!(node.role, AccessibilityRole::Grid | AccessibilityRole::Slider);
        if is_control && layout_node.is_visible() {
            writeln!(lines, "  {x},{y} {width}x{height} {:?} {}", node.role, node.label).unwrap();
        }
    }
    lines
}

#[track_caller]
fn assert_nodes_within_window_width(ui: &mut TestApp, screen: &str) {
    let width = ui.size[0] as i32;
    for layout_node in &ui.app.tree().nodes {
        let rect = layout_node.rect;
        assert!(
            rect.x >= 0 && rect.right() <= width,
            "{screen} at width {width}: `{}` at {rect:?}",
            layout_node.node.label
        );
    }
}

#[test]
fn screens_match_their_snapshots() {
    for [width, height] in WINDOW_SIZES {
        let directory = create_directory_with_bundled_mod("powerups");
        let mut ui = directory.open_with_seed(1);
        ui.resize([width, height]);
        let mut snapshot = String::new();
        for (screen, keys) in SCREEN_TOUR {
            write!(snapshot, "{screen}\n{}", describe_controls(ui.press(keys))).unwrap();
            assert_nodes_within_window_width(&mut ui, screen);
        }
        expect_file![format!("../../snapshots/{width}x{height}.txt")].assert_eq(&snapshot);
    }
}

#[test]
fn board_fills_most_of_the_shorter_window_side() {
    let directory = TestDirectory::new();
    let mut ui = directory.open_app();
    for width in (260..2000).step_by(58).chain([1920, 3840]) {
        for height in (260..1400).step_by(57).chain([300, 1080, 2160]) {
            ui.app.handle_event(Event::Resized([width, height], 1.0), ui.now);
            let fraction = get_board_bounds(&mut ui).width as f32 / width.min(height) as f32;
            // In a tiny, nearly square window, the top bar cannot shrink further and keep its text readable.
            let min_fraction = if height < 300 && width < height + 110 { 0.84 } else { 0.88 };
            assert!(fraction >= min_fraction, "fraction {fraction} at {width}x{height}");
        }
    }
}

/// Asserts that the board fills its node along at least one axis.
#[track_caller]
fn assert_board_fills_its_node(ui: &mut TestApp, config: &str) {
    let node_rect = ui.find_rect("Board").unwrap();
    let board = get_board_bounds(ui);
    let fraction = (board.width as f32 / node_rect.width as f32).max(board.height as f32 / node_rect.height as f32);
    assert!(fraction > 0.9 && fraction <= 1.0, "fraction {fraction} with {config} at {:?}", ui.size);
}

#[test]
fn unusual_board_fits_the_space_of_the_default_board() {
    for size in WINDOW_SIZES {
        let default_controls = describe_controls(TestDirectory::new().open_app().resize(size));
        for config in ["mods = 'cube'", "size = '1x1024'", "mods = 'test'"] {
            let directory = TestDirectory::with_files(&[("config.toml", config), ("mods/test.lua", DISTANT_CELLS_MOD)]);
            let mut ui = directory.open_app();
            assert_eq!(describe_controls(ui.resize(size)), default_controls, "{config}");
            assert_board_fills_its_node(&mut ui, config);
        }
    }
}

#[test]
fn distant_cells_keep_a_usable_size() {
    let directory = TestDirectory::with_mod(DISTANT_CELLS_MOD);
    let mut ui = directory.open_app();
    for size in WINDOW_SIZES {
        let node_height = ui.resize(size).find_rect("Board").unwrap().height;
        assert!(ui.get_cell_rect(1).width > node_height / 8, "{size:?}");
    }
}

#[test]
fn many_hud_boxes_wrap_without_overlapping() {
    let directory = TestDirectory::with_mod(
        "return { hud = function()
           local entries = {} for n = 1, 7 do entries[n] = { label = 'Counter ' .. n, text = n } end return entries
         end }",
    );
    for size in WINDOW_SIZES.into_iter().skip(1) {
        let mut ui = directory.open_app();
        ui.resize(size);
        let mut rects: Vec<_> = (1..=7).map(|n| ui.find_rect(&format!("Counter {n} {n}")).unwrap()).collect();
        assert!(rects[6].y > rects[0].y, "the boxes do not wrap at {size:?}");
        rects.push(get_board_bounds(&mut ui));
        for (index, rect) in rects.iter().enumerate() {
            assert!(rects[..index].iter().all(|other| rect.intersection(*other).is_empty()), "overlap at {size:?}");
        }
    }
}

#[test]
fn text_keeps_a_readable_size_in_a_small_window() {
    const CAP_HEIGHT_OF_MIN_TEXT_SIZE: usize = 9;
    let directory = TestDirectory::new();
    let mut ui = directory.open_app();
    let label = ui.resize(SMALL_WINDOW_SIZE).find_rect("SCORE").unwrap();
    let box_color = ui.get_pixel_hex(label.x - 2, label.y + label.height / 2);
    let has_text = |y: &i32| (label.x..label.right()).any(|x| ui.get_pixel_hex(x, *y) != box_color);
    assert!((label.y..label.bottom()).filter(has_text).count() >= CAP_HEIGHT_OF_MIN_TEXT_SIZE);
}

#[test]
fn title_descenders_are_not_clipped() {
    const MIN_DESCENDER_HEIGHT: i32 = 12;
    let find_lowest_text_row = |name: &str| {
        let directory = TestDirectory::with_mod(&format!("return {{ name = '{name}' }}"));
        let mut ui = directory.open_app();
        let title = ui.find_rect(name).unwrap();
        let has_text = |y: &i32| (title.x..title.x + 150).any(|x| ui.get_pixel_hex(x, *y) == TITLE_COLOR);
        (title.y..title.bottom() + 20).rfind(has_text).unwrap()
    };
    assert!(find_lowest_text_row("Egg") - find_lowest_text_row("EEE") >= MIN_DESCENDER_HEIGHT);
}

#[test]
fn message_overlay_moves_no_control() {
    let directory = TestDirectory::new();
    let mut ui = directory.open_app();
    let before = describe_controls(ui.press("left up"));
    directory.write("config.toml", "thme = 1");
    let after = describe_controls(ui.reload().press("ctrl+e"));
    assert_eq!(after.lines().filter(|line| line.contains("Alert")).count(), 2, "expected an error and a notice");
    assert_eq!(after[..before.len()], before);
}

#[test]
fn small_window_has_its_buttons_in_a_menu() {
    let directory = create_directory_with_bundled_mod("powerups");
    let mut ui = directory.open_with_board("2 2 . .");
    assert_lacks_node(ui.resize(SMALL_WINDOW_SIZE).press("left"), "Undo");
    assert_eq!(ui.click("Menu").click("Undo").board(), pad_board("2 2 . ."));
    assert_contains_all(ui.click("Menu").click("Swap").state_json(), &["swap"]);
    assert_has_node(ui.click("Menu").click("Help"), "Everything else");
}

#[test]
fn long_description_does_not_push_the_title_out_of_its_card() {
    const MIN_TOP_PADDING: i32 = 7;
    let directory = TestDirectory::new();
    let mut ui = directory.open_app();
    ui.resize([260, 600]).press("m");
    ui.wait_until("the card of cube is listed", |ui| ui.find_rect("Cube").is_some());
    let nodes = ui.app.tree().nodes.iter().filter(|layout_node| layout_node.node.label == "Cube");
    let tops: Vec<_> = nodes.map(|layout_node| layout_node.rect.y).collect();
    let [card_top, title_top] = tops[..] else { panic!("expected a card and its title, found tops {tops:?}") };
    assert!(title_top - card_top >= MIN_TOP_PADDING, "{tops:?}");
}

#[test]
fn tile_label_of_any_length_stays_on_its_tile() {
    const TILE_COLOR: &str = "ffffff";
    let directory =
        TestDirectory::with_mod("return { palette = function() return { fill = 'white', text = 'black' } end }");
    for label in ["8", "131072", "\"a label that is far too long for a tile\"", "\"漢字 🎲\"", "1e300"] {
        let mut ui = directory.open_with_board(&format!("{label} . . ."));
        let tile = ui.get_cell_rect(1);
        let mut column_has_text = |x| (tile.y + 5..tile.bottom() - 5).any(|y| ui.get_pixel_hex(x, y) != TILE_COLOR);
        assert!(!column_has_text(tile.x + 3), "{label} reaches the left edge");
        assert!(!column_has_text(tile.right() - 4), "{label} reaches the right edge");
        assert!((tile.x + 30..tile.right() - 30).any(column_has_text), "{label} is not drawn");
    }
}
