//! Noticing that a run is going nowhere, before it repeats itself.

use crate::control::{Action, ActionStatus, Gesture, Reason, Result, Stop, mentions};
use crate::decide::{Deed, Instruction};
use crate::screen::{Snapshot, words::symbol};

/// Actions that got nowhere, for one instruction.
const MOST_WASTED: usize = 3;

const REPEATING: &str = "twice,thrice,times,again,until,each,every,all,more,repeatedly";
/// Controls that are made to be pressed many times in a row.
const STEPPING: &str =
    "next,previous,prev,back,forward,more,older,newer,up,down,increase,decrease,increment,decrement,zoom,continue";

/// Refuses `action` if it would repeat what was already sent or if too much has been wasted.
/// `deeds` are those of the current instruction.
pub fn check(instruction: &Instruction, deeds: &[&Deed], action: &Action, snapshot: &Snapshot) -> Result<()> {
    let stuck = |why: String| Err(Stop::new(Reason::NoProgress, why));
    let here = snapshot.digest();
    let what = || action.describe(snapshot);
    let invisible = matches!(action.gesture, Gesture::Scroll(_) | Gesture::Press(_) | Gesture::Drag { .. });
    let is_repeat = |deed: &&&Deed| {
        deed.action == *action && (deed.status != ActionStatus::Done || (deed.screen == here && !invisible))
    };
    if let Some(earlier) = deeds.iter().find(is_repeat) {
        let how = if earlier.status == ActionStatus::Done { "only led back to this screen" } else { "had no effect" };
        return stuck(format!("The next step would again be {}, which {how}.", what()));
    }
    let label = snapshot.get(action.target).map_or("", |target| target.label());
    let steps =
        invisible || mentions(label, STEPPING) || symbol(label).is_some() || !label.contains(char::is_alphanumeric);
    let adds_again = matches!(action.gesture, Gesture::Write(_)) && deeds.iter().any(|deed| deed.action == *action);
    let again = adds_again || deeds.last().is_some_and(|last| last.action == *action);
    if again && !steps && !instruction.says(REPEATING) {
        return stuck(format!(
            "The next step would again be {}, which was already done and is not sent twice.",
            what()
        ));
    }
    let arrivals = deeds.iter().skip(1).map(|deed| deed.screen).chain([here]);
    let wasted = deeds.iter().zip(arrivals).enumerate().filter(|(at, (deed, arrived))| {
        let moves_unseen = matches!(deed.action.gesture, Gesture::Scroll(_) | Gesture::Drag { .. })
            || (matches!(deed.action.gesture, Gesture::Press(_)) && deed.screen == *arrived);
        deed.status != ActionStatus::Done
            || (!moves_unseen && deeds[..=*at].iter().any(|earlier| earlier.screen == *arrived))
    });
    if wasted.count() >= MOST_WASTED {
        return stuck(format!("{MOST_WASTED} actions got no closer to it."));
    }
    Ok(())
}
