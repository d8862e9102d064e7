//! The values that nodes send when they are pressed.

use std::any::Any;
use std::rc::Rc;

use crate::settings::KeyAction;

/// Marks the message type of a screen.
pub trait Message: Any {}

/// The result of pressing a node. The message type is erased here, and the type parameter of `Node` tracks it.
#[derive(Clone)]
pub enum Action {
    /// The node has the same effect as a key that is bound to this action.
    Key(KeyAction),
    Message(Rc<dyn Any>),
}

/// A value that a node can send on a screen whose message type is `M`.
pub trait IntoAction<M> {
    fn into_action(self) -> Action;
}

impl<M> IntoAction<M> for KeyAction {
    fn into_action(self) -> Action {
        Action::Key(self)
    }
}

impl<M: Message> IntoAction<M> for M {
    fn into_action(self) -> Action {
        Action::Message(Rc::new(self))
    }
}
