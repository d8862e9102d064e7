//! The help screen.

use super::checks::*;
use crate::support::*;

const DOCUMENTED_MOD: &str =
    "return { help = 'One\\nline.\\n\\nTwo.', author = 'Ada', version = '1.2', examples = { '2 2 -> 4 .' } }";

#[test]
fn help_shows_the_documentation_of_a_mod() {
    let directory = TestDirectory::with_mod(DOCUMENTED_MOD);
    let labels = join_labels(directory.open_app().press("f1"));
    assert_contains_all(labels, &["|1.2, by Ada|One line.|Two.|", "2, 2 becomes 4, empty"]);
}

#[test]
fn list_command_shows_the_same_byline() {
    assert_contains_all(TestDirectory::with_mod(DOCUMENTED_MOD).run(&["list"]).stdout, &["(1.2, by Ada)"]);
}

#[test]
fn help_lists_no_moves_for_a_click_based_game() {
    let directory = create_directory_with_bundled_mod("town");
    let labels = join_labels(directory.open_app().press("f1"));
    assert_contains_all(&labels, &["|Click the cell: "]);
    assert!(!labels.contains("|Left: "), "{labels}");
}
