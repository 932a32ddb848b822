//! Sliders and steppers.

use super::{Act, Step, target, unsupported};
use crate::desktop::Place;
use crate::desktop::macos::system::Value;
use crate::screen::{Node, Role};

impl Act<'_> {
    pub(super) async fn set_number(&self, control: &Node, wanted: f64) -> Step {
        let (element, web) = (&self.usable(control).await?.of, target(control)?.web);
        if control.role.is_field() || (web && control.role == Role::Stepper) {
            return self.write(control, &wanted.to_string(), Place::Replace).await;
        }
        if !web && self.link.settable(element, "AXValue").await? {
            return self.send_value(element, "AXValue", Value::Number(wanted)).await;
        }
        let read = async || -> Step<f64> {
            self.link.get(element, "AXValue").await?.number().ok_or_else(|| unsupported("it holds no number"))
        };
        let mut now = read().await?;
        let (action, sign) = if now < wanted { ("AXIncrement", 1.0) } else { ("AXDecrement", -1.0) };
        if self.offered(element, &[action]).await?.is_none() {
            return Err(unsupported("it can neither be set nor stepped"));
        }
        // Stops at the nearest step, or at the end of the range.
        let mut step = 0.0;
        while (wanted - now) * sign > step / 2.0 {
            self.send_action(element, action).await?;
            self.settles(element, "AXValue", |value| value.number() != Some(now)).await?;
            let next = read().await?;
            (step, now) = ((next - now) * sign, next);
            if step <= 0.0 {
                break;
            }
        }
        Ok(())
    }
}
