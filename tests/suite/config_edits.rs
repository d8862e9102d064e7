//! Writing a changed setting back to `config.toml`.

use lua2048::common::OptionValue;
use lua2048::content::ContentLoader;
use lua2048::settings::{ConfigEdit, write_config_edit};

use crate::support::*;

fn apply_edit(config: impl AsRef<[u8]>, edit: &ConfigEdit) -> Vec<u8> {
    let directory = TestDirectory::new();
    let path = directory.write("config.toml", config);
    write_config_edit(&ContentLoader::new(&directory.path("")), edit).unwrap();
    std::fs::read(path).unwrap()
}

fn set_mods(config: &str, mods: &[&str]) -> String {
    String::from_utf8(apply_edit(config, &ConfigEdit::Mods(mods.iter().map(|name| name.to_string()).collect())))
        .unwrap()
}

#[test]
fn edit_keeps_a_latin1_comment() {
    assert_eq!(
        apply_edit(b"# caf\xe9\nvolume = 5 # \xff\n", &ConfigEdit::Volume(7)),
        b"# caf\xe9\nvolume = 7 # \xff\n"
    );
}

#[test]
fn edit_keeps_utf16() {
    let encode = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let actual = apply_edit(encode("\u{feff}# é\r\nvolume = 5\r\n"), &ConfigEdit::Volume(7));
    assert_eq!(actual, encode("\u{feff}# é\r\nvolume = 7\r\n"));
}

const COMMENTED_MODS: &str = "mods = [ # stack
    # the game
    'hex', # big
    'evil' # hard
    # 'rocks',
] # end
";

#[test]
fn edit_keeps_the_comments_of_a_multiline_array_in_place() {
    let expected = COMMENTED_MODS.replace("'evil' # hard\n", "'evil', # hard\n    \"double\",\n");
    assert_eq!(set_mods(COMMENTED_MODS, &["hex", "evil", "double"]), expected);
}

#[test]
fn edit_keeps_the_comment_of_a_removed_element() {
    assert_eq!(set_mods(COMMENTED_MODS, &["hex"]), COMMENTED_MODS.replace("    'evil' # hard", "# hard"));
}

#[test]
fn edit_keeps_the_comments_of_a_removed_key() {
    let edit = ConfigEdit::Option { mod_name: "hex".into(), key: "radius".into(), value: None };
    let actual = apply_edit("[options.hex]\n# above\nradius = 3 # beside\n", &edit);
    assert_eq!(String::from_utf8(actual).unwrap(), "[options.hex]\n# above\n# beside\n");
}

#[test]
fn edit_waits_for_an_editor_that_has_truncated_the_config() {
    let directory = TestDirectory::new();
    let mut editor_file = std::fs::File::create(directory.write("config.toml", "sound = true\n")).unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| write_config_edit(&ContentLoader::new(&directory.path("")), &ConfigEdit::Volume(7)).unwrap());
        std::thread::sleep(std::time::Duration::from_millis(200));
        std::io::Write::write_all(&mut editor_file, b"sound = false\n").unwrap();
    });
    assert_eq!(directory.read("config.toml"), "sound = false\nvolume = 7\n");
}

#[test]
fn edit_changes_only_its_value() {
    let original = "# Mine\r\nTheme   = 'dark'  # at night\r\n\r\n[colors] # frame\r\ntext = 'red'\r\n";
    let edited = apply_edit(original, &ConfigEdit::Theme("neon".into()));
    assert_eq!(String::from_utf8(edited).unwrap(), original.replace("'dark'", "\"neon\""));
}

#[test]
fn edit_appends_a_missing_table() {
    let original = "# Mine\r\nTheme   = 'dark'  # at night\r\n\r\n[colors] # frame\r\ntext = 'red'\r\n";
    let edit =
        ConfigEdit::Option { mod_name: "hex".into(), key: "radius".into(), value: Some(OptionValue::Number(3.0)) };
    let edited = apply_edit(original, &edit);
    assert_eq!(String::from_utf8(edited).unwrap(), format!("{original}\r\n[options.hex]\r\nradius = 3\r\n"));
}

#[cfg(unix)]
#[test]
fn edit_follows_a_symlink() {
    let directory = TestDirectory::with_files(&[("dotfiles/2048.toml", "")]);
    std::os::unix::fs::symlink("dotfiles/2048.toml", directory.path("config.toml")).unwrap();
    write_config_edit(&ContentLoader::new(&directory.path("")), &ConfigEdit::Mods(vec!["hex".into()])).unwrap();
    assert!(directory.path("config.toml").is_symlink());
    assert_eq!(directory.read("dotfiles/2048.toml"), "mods = [\"hex\"]\n");
}

#[test]
fn config_created_by_the_window_has_default_permissions() {
    let directory = TestDirectory::with_files(&[("other", "")]);
    directory.open_app().press("f11");
    let get_permissions = |name| std::fs::metadata(directory.path(name)).unwrap().permissions();
    assert_eq!(get_permissions("config.toml"), get_permissions("other"));
}

#[test]
fn config_created_by_the_window_refers_to_no_missing_schema() {
    let directory = TestDirectory::new();
    directory.write("other", "");
    directory.open_app().press("f11");
    assert!(!directory.read("config.toml").contains("#:schema"));
}
