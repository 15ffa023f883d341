//! How tasks in the background report to the application.

use std::sync::mpsc::{Receiver, Sender, channel};

use eframe::egui::Context;
use serde::Serialize;

use super::setup::Setup;
use crate::Result;
use crate::check::Outcome;

pub(super) enum TaskEvent {
    Opened(Box<Setup>, Purpose),
    Message(Message),
    Benchmarked(CaseResult),
}

/// What something is opened for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Show,
    /// To be compared with the results that are on show.
    Compare,
}

/// Text for the bar above the picture.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Message {
    Notice(String),
    Error(String),
}

/// The result of one case of the benchmark.
#[derive(Clone, Debug, Serialize)]
pub(super) struct CaseResult {
    #[serde(flatten)]
    pub outcome: Outcome,
    /// Only for a case that is large enough to time.
    pub cell_steps_per_second: Option<f64>,
}

/// Sends events from any thread, and asks for a frame in which to handle them.
#[derive(Clone)]
pub(super) struct EventSender {
    sender: Sender<TaskEvent>,
    context: Context,
}

impl EventSender {
    pub fn channel(context: &Context) -> (Self, Receiver<TaskEvent>) {
        let ((sender, receiver), context) = (channel(), context.clone());
        (Self { sender, context }, receiver)
    }

    pub fn send(&self, event: TaskEvent) {
        // The application may have closed.
        _ = self.sender.send(event);
        self.context.request_repaint();
    }

    pub fn message(&self, message: Message) {
        self.send(TaskEvent::Message(message));
    }

    pub fn opened(&self, setup: Result<Setup>, purpose: Purpose) {
        match setup {
            Ok(setup) => self.send(TaskEvent::Opened(Box::new(setup), purpose)),
            Err(error) => self.message(Message::Error(error.to_string())),
        }
    }
}
