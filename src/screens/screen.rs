//! The interface between a screen and the screen stack.

use std::any::Any;
use std::time::Duration;

use crate::common::{Error, Result};
use crate::engine::Position;
use crate::input::KeyPress;
use crate::model::Model;
use crate::script::LuaRules;
use crate::settings::KeyAction;
use crate::ui::{AvailableSize, Message, Node, NodeId};

pub trait Screen {
    /// The type of the messages that the nodes of its view send.
    type Message: Message
    where
        Self: Sized;

    /// `view_below` builds the view of the screen under this one. A panel that is shown beside that screen calls it.
    fn view(
        &self,
        model: &Model,
        available_size: AvailableSize,
        view_below: &dyn Fn(AvailableSize) -> Node<Self::Message>,
    ) -> Node<Self::Message>
    where
        Self: Sized;

    fn update(&mut self, message: &Self::Message, model: &mut Model) -> Result<Transition>
    where
        Self: Sized;

    /// Handles the results of the screen's jobs. It is called for every open screen when any job has sent one.
    fn poll_jobs(&mut self, _model: &mut Model) -> Result<Transition> {
        Ok(Transition::Consumed)
    }

    /// This is called when the clipboard has accepted the text that was last copied.
    fn on_text_copied(&mut self, _model: &mut Model) {}

    /// Handles the action of a key, or of a button that has the same effect.
    fn handle_key_action(&mut self, _action: KeyAction, _model: &mut Model) -> Result<Transition> {
        Ok(Transition::Ignored)
    }

    /// Receives each key press before the key bindings apply. Returns whether it consumed the key.
    fn intercept_key(&mut self, _key: &KeyPress, _model: &mut Model) -> bool {
        false
    }

    /// This is called when a horizontal arrow key finds no node to focus. Returns whether the tab changed.
    fn switch_tab(&mut self, _is_next: bool) -> bool {
        false
    }

    /// This is called when the files, the theme or the current mods may have changed.
    fn refresh(&mut self, _model: &mut Model) {}

    /// This is called when another screen opens over this one.
    fn on_covered(&mut self, _model: &mut Model) {}

    /// Returns the time at which to call [`Self::handle_timer`]. It applies only to the topmost screen.
    fn timer_deadline(&self) -> Option<Duration> {
        None
    }

    fn handle_timer(&mut self, _model: &mut Model) -> Result<()> {
        Ok(())
    }

    /// Whether the current game is visible and playable. If so, input that this screen ignores goes to the game screen.
    fn shows_game(&self) -> bool {
        false
    }

    /// Whether the view has a text input. If not, a key press does not require a layout pass.
    fn has_text_input(&self) -> bool {
        false
    }

    /// Whether the game's clock must be paused because the player is busy on this screen.
    fn pauses_clock(&self) -> bool {
        false
    }

    /// Whether the content is still loading, so that input is briefly deferred.
    fn is_loading(&self) -> bool {
        false
    }

    /// Whether the next frame differs even without an event.
    fn is_animating(&self, _model: &Model) -> bool {
        false
    }

    /// Returns the game that this screen shows instead of the current one, if any.
    fn displayed_game(&self) -> Option<DisplayedGame<'_>> {
        None
    }
}

/// A [`Screen`] with its message type erased, so that different screens can share a stack.
pub trait AnyScreen: Screen {
    fn view_erased(
        &self,
        model: &Model,
        available_size: AvailableSize,
        view_below: &dyn Fn(AvailableSize) -> Node,
    ) -> Node;

    /// Ignores a message of another screen.
    fn update_erased(&mut self, message: &dyn Any, model: &mut Model) -> Result<Transition>;
}

impl<S: Screen> AnyScreen for S {
    fn view_erased(
        &self,
        model: &Model,
        available_size: AvailableSize,
        view_below: &dyn Fn(AvailableSize) -> Node,
    ) -> Node {
        self.view(model, available_size, &|available_size| view_below(available_size).cast()).cast()
    }

    fn update_erased(&mut self, message: &dyn Any, model: &mut Model) -> Result<Transition> {
        message.downcast_ref().map_or(Ok(Transition::Ignored), |message| self.update(message, model))
    }
}

pub struct DisplayedGame<'a> {
    pub rules: &'a LuaRules,
    pub position: &'a Position,
    pub error: Option<&'a Error>,
}

/// The result of an event that a screen has received.
pub enum Transition {
    Consumed,
    /// The event goes to the next handler.
    Ignored,
    /// Consumes the event and focuses this node.
    Focus(NodeId),
    Close,
    /// Closes all menus and returns to the game.
    CloseAll,
    /// Closes this screen and sends the action to the screen below.
    Forward(KeyAction),
    Open(Box<dyn AnyScreen>),
}
