//! A switch to another stack of mods, which waits while its saved game is read on another thread.

use std::rc::Rc;

use super::saves::SharedData;
use super::{GameController, Job, Services};
use crate::common::Result;
use crate::engine::{StartParameters, StateTable, TurnOutcome};
use crate::script::LuaRules;
use crate::session::{PlayerProfile, StackKey, TrackedGame};
use crate::store::LatestGameLookup;

pub struct PendingStackSwitch {
    pub rules: Rc<LuaRules>,
    /// The game to play if none is saved. Starting it has shown that the mods work.
    new_game: (TrackedGame, TurnOutcome),
    lookup_job: Job<SavedGameLookup>,
}

pub struct SavedGameLookup {
    latest: Result<LatestGameLookup>,
    shared_data: SharedData,
}

impl PendingStackSwitch {
    /// If `parameters` are given, the new game is secondary and leaves the saved game unchanged.
    pub fn start(rules: Rc<LuaRules>, parameters: Option<StartParameters>, services: &mut Services) -> Result<Self> {
        let is_secondary = parameters.is_some();
        let new_game = TrackedGame::start(
            &rules,
            parameters.unwrap_or_else(|| StartParameters::for_first_game(&rules.stack)),
            &services.clock,
        )?;
        let store = services.store.clone();
        let key = StackKey::from_mods(&rules);
        let game_mod = PlayerProfile::find_game_mod(&rules);
        let lookup_job = services.jobs.spawn(move |_| {
            Ok(SavedGameLookup {
                latest: if is_secondary {
                    Ok(LatestGameLookup::Unavailable)
                } else {
                    store.resume_latest_game(key.to_matcher())
                },
                shared_data: SharedData::read(&store, &key, game_mod),
            })
        });
        Ok(Self { rules, new_game, lookup_job })
    }

    pub fn poll(&self) -> Option<Result<SavedGameLookup>> {
        self.lookup_job.poll()
    }

    pub fn finish(self, lookup: Result<SavedGameLookup>, services: &mut Services) -> GameController {
        let SavedGameLookup { latest, shared_data } =
            lookup.unwrap_or_else(|error| SavedGameLookup { latest: Err(error), shared_data: SharedData::default() });
        let Self { rules, new_game: (mut tracked_game, mut outcome), .. } = self;
        let stored_profile = shared_data.profile.clone();
        let mut profile = PlayerProfile::find_game_mod(&rules)
            .map(|game_mod| PlayerProfile::new(game_mod, stored_profile.clone().unwrap_or_default()));
        let is_secondary = matches!(latest, Ok(LatestGameLookup::Unavailable));
        let resumed = latest.and_then(|latest| match latest {
            LatestGameLookup::Found(resumed) => {
                Ok(Some((TrackedGame::resume(&rules, resumed.data, &services.clock)?, resumed.guard)))
            }
            LatestGameLookup::Unavailable | LatestGameLookup::NotFound => Ok(None),
        });
        let mut error = match resumed {
            Ok(Some((saved, guard))) => {
                // A game can have a profile that the database lacks, if the mod that owns it has changed.
                if let Some(profile) = &mut profile
                    && stored_profile.is_none()
                    && saved.record.last_step_before_autoplay().is_none()
                {
                    profile.apply_edit(&StateTable::default(), &saved.game.position().profile);
                }
                return GameController::new(rules, saved, guard, profile, shared_data, services);
            }
            Ok(None) => None,
            Err(error) => Some(error),
        };
        if let Some(profile) = &mut profile {
            if *profile.current() != StateTable::default() {
                let parameters = StartParameters {
                    profile: profile.current().clone(),
                    ..StartParameters::clone(&tracked_game.game.start_parameters)
                };
                match TrackedGame::start(&rules, parameters, &services.clock) {
                    Ok(started) => (tracked_game, outcome) = started,
                    Err(mut failure) => {
                        failure.message +=
                            " (the saved progress is from before an update; New Game offers a fresh start)";
                        error = Some(failure);
                    }
                }
            }
            if tracked_game.game.start_parameters.profile == *profile.current() {
                profile.apply_edit(&tracked_game.game.start_parameters.profile, &tracked_game.game.position().profile);
            }
        }
        tracked_game.record.is_secondary = is_secondary;
        let guard = services.store.create_guard(tracked_game.record.id);
        let mut controller = GameController::new(rules, tracked_game, guard, profile, shared_data, services);
        controller.pending_win = outcome.win;
        controller.error = error;
        controller
    }
}
