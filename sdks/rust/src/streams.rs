//! Streams and iterators that pass their items on, and keep a step open until they end.

use std::fmt::Display;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use futures_core::Stream;
use serde::Serialize;

use crate::messages::json;
use crate::{Kind, Step};

/// Spans that its source starts are the step's children. If it is dropped early, it keeps what came.
pub struct Watched<S, K: Kind> {
    source: S,
    step: Option<Step<K>>,
}

impl<K: Kind> Step<K> {
    pub fn stream<S: Stream>(self, source: S) -> Watched<Pin<Box<S>>, K> {
        Watched {
            source: Box::pin(source),
            step: Some(self),
        }
    }

    pub fn iter<I: IntoIterator>(self, source: I) -> Watched<I::IntoIter, K> {
        Watched {
            source: source.into_iter(),
            step: Some(self),
        }
    }
}

impl<S, K: Kind> Watched<S, K> {
    fn inside<T>(&mut self, advance: impl FnOnce(&mut S) -> T) -> T {
        let _current = self
            .step
            .as_ref()
            .map(|step| step.context().clone().attach());
        advance(&mut self.source)
    }

    fn note<T: Serialize, E: Display>(
        &mut self,
        item: Option<Result<T, E>>,
    ) -> Option<Result<T, E>> {
        match (&item, &self.step) {
            (Some(Ok(item)), Some(step)) if step.span().is_recording() => {
                step.edit(|kind| kind.take(json(item)))
            }
            (Some(Ok(_)), _) => {}
            (Some(Err(error)), _) => self
                .step
                .take()
                .into_iter()
                .for_each(|step| step.fail(error)),
            (None, _) => self.step = None,
        }
        item
    }
}

impl<S: Iterator<Item = Result<T, E>>, T: Serialize, E: Display, K: Kind> Iterator
    for Watched<S, K>
{
    type Item = S::Item;

    fn next(&mut self) -> Option<S::Item> {
        let item = self.inside(S::next);
        self.note(item)
    }
}

impl<S: Stream<Item = Result<T, E>>, T: Serialize, E: Display, K: Kind + Unpin> Stream
    for Watched<Pin<Box<S>>, K>
{
    type Item = S::Item;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<S::Item>> {
        let item = ready!(self.inside(|source| source.as_mut().poll_next(context)));
        Poll::Ready(self.note(item))
    }
}

impl<S, K: Kind> Drop for Watched<S, K> {
    fn drop(&mut self) {
        self.step
            .iter()
            .for_each(|step| step.set("tellwhy.abandoned", true));
    }
}
