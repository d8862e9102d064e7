//! No active or installed mod can crash the window, freeze it, or block the keys that leave the game.

use lua2048::model::PlatformRequest;

use crate::support::*;

fn encode_large_blue_png() -> Vec<u8> {
    let mut pixmap = tiny_skia::Pixmap::new(4096, 4096).unwrap();
    pixmap.fill(tiny_skia::Color::from_rgba8(0, 0, 255, 255));
    pixmap.encode_png().unwrap()
}

#[test]
fn game_without_initial_tiles_can_restart() {
    let directory = TestDirectory::with_mod("return { start = false, free_moves = true }");
    let mut ui = directory.open_app();
    ui.press("n").advance_ms(16);
    assert_eq!(ui.press("n left").position().cells.tiles().count(), 1);
}

#[test]
fn unusual_text_can_be_shown_on_every_screen() {
    for text in [r"abc\u{2029}אבג", r"א\nb\r\u{85}ג\u{1c}d", r"\u{202e}a\u{2066}\0", r"\xff\xfe", ""] {
        // An action's name cannot contain control characters, so those are removed from it.
        let directory = TestDirectory::with_mod(&format!(
            r"local text = '{text}' option('o', text, {{ help = text }}) print(text)
              local action_name = 'a' .. text:gsub('%c', ''):gsub('\u{{85}}', '')
              return {{ name = text, description = text, palette = function() return {{ label = text, caption = text }} end,
                hud = function() return {{ {{ label = text, text = text }} }} end,
                win = function(game) return game.moves > 0 and text end,
                actions = {{ {{ name = action_name, key = 'x', run = function() error(text) end }} }} }}"
        ));
        let mut ui = directory.open_app();
        assert_eq!(ui.mods().selected_mods()[0].id, "test", "{text}");
        for keys in ["x", "left up", "m", "left left", "escape f1", "escape t", "escape f12"] {
            ui.press(keys).advance_ms(1000);
            assert!(!ui.get_accessible_labels().is_empty(), "{text} after {keys}");
        }
    }
}

#[test]
fn long_tile_label_is_truncated() {
    let draw_frame = |length: usize| {
        let directory = TestDirectory::with_mod(&format!(
            "return {{ palette = function() return {{ label = string.rep('漢', {length}) }} end }}"
        ));
        directory.open_with_seed(1).app.draw().0.clone()
    };
    assert!(draw_frame(1000) == draw_frame(41));
}

#[test]
fn large_image_is_decoded_by_a_background_job() {
    let directory = TestDirectory::with_files(&[("config.toml", "mods = 'test'\nsize = 8")]);
    directory.write("mods/test/big.png", encode_large_blue_png());
    directory.write(
        "mods/test/init.lua",
        "return { start = function(game) for cell = 1, 50 do game:set(cell, cell) end end,
           palette = function(tile) return { image = tile > 50 and 'big.png' or nil, label = '' } end }",
    );
    let mut ui = directory.open_app();
    ui.press("f12").send(lua2048::app::Event::Text("for cell = 1, 50 do game:set(cell, 50 + cell) end".into()));
    ui.press_without_waiting("enter").app.draw_within_budget();
    assert!(ui.app.model().services.jobs.is_busy());
    ui.press("f12").advance_ms(2000);
    let [x, y] = ui.get_cell_rect(50).center();
    assert_eq!(ui.get_pixel_hex(x as i32, y as i32), "0000ff");
}

fn install_looping_mods() -> TestDirectory {
    let directory = TestDirectory::new();
    (0..20).for_each(|number| _ = directory.write(&format!("mods/a{number}.lua"), "while true do end"));
    directory
}

#[test]
fn looping_mods_do_not_delay_the_other_picker_cards() {
    let directory = install_looping_mods();
    let mut ui = directory.open_app();
    ui.press_without_waiting("m");
    wait_until("the bundled games are listed", || {
        ui.app.update(ui.now);
        ui.find_rect("Versus").is_some()
    });
    let is_pending = |node: &accesskit::Node| node.description() == Some("Loading…");
    assert!(ui.app.build_accessibility_tree().nodes.iter().any(|(_, node)| is_pending(node)));
}

#[test]
fn looping_mods_do_not_block_the_list_command() {
    assert_contains_all(install_looping_mods().run(&["list"]).stdout, &["too slow to list", "Three layers"]);
}

/// Binds an action that scores a point to each reserved key.
const RESERVED_KEYS_MOD: &str = "local actions = {}
    for _, key in { 'ctrl+q', 'escape', 'm', 'f11' } do
      table.insert(actions, { name = key, key = key, run = function(game) game.score += 1 end })
    end
    return { actions = actions }";

#[test]
fn action_cannot_override_a_reserved_key() {
    let directory = TestDirectory::with_mod(RESERVED_KEYS_MOD);
    let mut ui = directory.open_app();
    assert!(ui.press("m").find_rect("Games").is_some());
    assert!(ui.press("escape escape").find_rect("Games").is_none());
    assert!(ui.press("f11").app.window_config().fullscreen);
    assert!(ui.press("ctrl+q").app.take_output().requests.contains(&PlatformRequest::Quit));
    assert_eq!(ui.position().score.get(), 0.0);
}

#[test]
fn action_with_a_reserved_key_runs_from_its_button() {
    let directory = TestDirectory::with_mod(RESERVED_KEYS_MOD);
    assert_eq!(directory.open_app().click("M").position().score.get(), 1.0);
}

#[test]
fn check_reports_an_action_with_a_reserved_key() {
    let output = TestDirectory::with_mod(RESERVED_KEYS_MOD).run(&["check", "test"]);
    assert_contains_all(output.stderr, &["test.lua:", "+Q stays with Quit"]);
}
