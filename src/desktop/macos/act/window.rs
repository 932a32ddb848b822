//! Operations on a whole window or app.

use super::{Act, Step, Stop, unsupported};
use crate::desktop::macos::system::Value;
use crate::desktop::macos::web::ENHANCED;
use crate::desktop::{AppOperation, Refusal, WindowOperation};
use crate::screen::Rect;

impl Act<'_> {
    pub(super) async fn on_window(&self, operation: WindowOperation) -> Step {
        let window = self.link.facts(self.window, &["AXMinimized", "AXFullScreen", "AXCloseButton"]).await?;
        if operation == WindowOperation::Restore && self.link.get(&self.app(), "AXHidden").await?.flag() == Some(true) {
            self.send_value(&self.app(), "AXHidden", Value::Flag(false)).await?;
        }
        match operation {
            WindowOperation::Place(bounds) => self.place(bounds).await,
            WindowOperation::Minimize => self.switch("AXMinimized", true, "it cannot be minimized").await,
            WindowOperation::Restore if window.is("AXMinimized") => {
                self.switch("AXMinimized", false, "it cannot be restored").await
            }
            WindowOperation::Restore if !window.is("AXFullScreen") => Ok(()),
            // Both ways, this changes the Space that the user sees.
            WindowOperation::Restore | WindowOperation::Fullscreen => {
                self.need_foreground()?;
                self.switch("AXFullScreen", operation == WindowOperation::Fullscreen, "it has no full screen").await
            }
            WindowOperation::Raise => self.on_app(AppOperation::Activate).await,
            WindowOperation::Close => {
                let button = window.element("AXCloseButton").ok_or_else(|| unsupported("it has no close button"))?;
                if self.live(button).await?.is_disabled() {
                    return Err(Refusal::Disabled.into());
                }
                self.send_action(button, "AXPress").await
            }
        }
    }

    pub(super) async fn on_app(&self, operation: AppOperation) -> Step {
        match operation {
            AppOperation::Activate => {
                self.need_foreground()?;
                self.commit("activation")?;
                self.bring_forward().await
            }
            AppOperation::Hide => self.send_value(&self.app(), "AXHidden", Value::Flag(true)).await,
            AppOperation::Quit => {
                self.commit("quit request")?;
                if self.system().terminate(self.pid) { Ok(()) } else { Err(Stop::Doubt) }
            }
        }
    }

    async fn switch(&self, name: &'static str, on: bool, otherwise: &str) -> Step {
        if !self.link.settable(self.window, name).await? {
            return Err(unsupported(otherwise));
        }
        self.send_value(self.window, name, Value::Flag(on)).await
    }

    async fn place(&self, bounds: Rect) -> Step {
        let resized = self
            .link
            .frame(self.window)
            .await?
            .is_none_or(|now| (now.width, now.height) != (bounds.width, bounds.height));
        if resized && !self.link.settable(self.window, "AXSize").await? {
            return Err(unsupported("it cannot be resized"));
        }
        let app = self.app();
        let animated = self.link.get(&app, ENHANCED).await?.flag() == Some(true);
        if animated {
            self.link.try_set(&app, ENHANCED, Value::Flag(false)).await?;
        }
        let moved = self.move_to(bounds, resized).await;
        if animated {
            self.link.try_set(&app, ENHANCED, Value::Flag(true)).await?;
        }
        moved
    }

    /// A size is cut to the display that the window is on, so it is set both before and after the move.
    async fn move_to(&self, bounds: Rect, resized: bool) -> Step {
        let size = resized.then(|| ("AXSize", Value::Size(bounds.width.into(), bounds.height.into())));
        let position = Some(("AXPosition", Value::Point(bounds.x.into(), bounds.y.into())));
        for (name, value) in [size.clone(), position, size].into_iter().flatten() {
            self.send_value(self.window, name, value).await?;
        }
        Ok(())
    }
}
