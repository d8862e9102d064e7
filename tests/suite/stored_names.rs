//! The JSON names in `saves.sqlite`. A record has a default for every field, so a renamed one would silently reset.

use lua2048::store::GameRecord;
use serde_json::json;

#[test]
fn every_stored_name_of_a_game_record_round_trips() {
    let stored = json!({
        "previous": 1, "next": [2, 3], "aside": true, "assisted": true, "tampered_from": 4,
        "standing": { "version": "new", "steps": 5, "best": 6.5 },
        "earlier": { "version": "old", "steps": 7, "best": 8.5 }, "older_best_scores": { "older": 8.75 },
        "peak": { "score": 9.5, "steps": 10, "inputs": [
            [{ "Move": 1 }, 1], [{ "Slide": 2 }, 1], ["Tick", 3], [{ "Click": 4 }, 1], [{ "Act": "swap" }, 1],
            [{ "Choose": 5 }, 1],
            [{ "SyncProfile": [
                [{ "Index": 1 }, { "Flag": true }],
                [{ "Index": 2 }, { "Number": { "Whole": 3 } }],
                [{ "Index": 3 }, { "Text": [97] }],
                [{ "Index": 4 }, { "Tile": { "Text": "rock" } }],
                [{ "Index": 5 }, { "Tile": { "Table": { "a": { "Flag": true }, "b": { "Text": "c" } } } }],
                [{ "Name": [98] }, { "Table": null }],
            ] }, 1],
        ] },
        "reverted_steps": { "start": 11, "end": 12 }, "has_default_layout": true, "revision": 13,
        "daily": { "day": "2027-01-01", "result": { "score": 14.5, "won": true, "is_on_time": true } },
        "index": 15, "length": 16, "started": 17, "touched": 18, "play_ms": 19, "win": { "moves": 20, "play_ms": 21 },
        "score": 22.5, "moves": 23, "best_tile": "24", "best_value": 24.5, "won": true, "over": true,
    });
    let record: GameRecord = serde_json::from_value(stored.clone()).unwrap();
    assert_eq!(serde_json::to_value(record).unwrap(), stored);
}
