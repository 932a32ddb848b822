//! Telling an app's complaint, or its "still working", from a result.

use crate::control::policy::vocabulary::mentions;
use crate::screen::words::{has_phrase, quoted, words};
use crate::screen::{Difference, Element, Role, Snapshot, States};

const COMPLAINTS: &str = "error,failed,failure,could not,couldnt,cannot,cant,unable to,invalid,not valid,denied,not allowed,\
    not permitted,is required,are required,must be,must not,not saved,not sent,went wrong,try again,incorrect,rejected,malformed,\
    unsuccessful,no space,disk full,disk is full,timed out,please fill,please enter,fehler,fehlgeschlagen,ungültig,konnte nicht,erreur,échec,\
    impossible,invalide,no se pudo,no se puede,inválido,errore,impossibile,erro,falha,fout,mislukt,błąd,ошибка,не удалось,\
    エラー,失敗,できません,错误,錯誤,失败,无法,오류,실패";

const REASSURANCES: &str = "no error,no errors,0 error,0 failed,without error,be undone";

const WORKING: &str =
    "^loading,^saving,^sending,^submitting,^processing,^working,^uploading,^connecting,^signing in,please wait";

/// Past this many changes the view itself has changed, and its text is content rather than a reply.
const SMALL_CHANGE: usize = 12;

fn complains(text: &str) -> bool {
    words(text).len() <= 60 && mentions(text, COMPLAINTS) && !mentions(text, REASSURANCES)
}

/// A dialog that only has something to say. One that asks a question is not an error.
fn complaint_in(dialog: Element<'_>, title: &str) -> Option<String> {
    let said = dialog.statements().collect::<Vec<_>>().join(" ");
    let is_message =
        !dialog.subtree().any(|inner| inner.is_editable() || inner.role == Role::Row) && !said.contains(['?', '？']);
    let marked = dialog.subtree().any(|inner| inner.is(States::ERROR) && inner.showing());
    let worded = [title, dialog.label()].into_iter().chain(dialog.statements()).any(complains);
    (marked || (is_message && worded)).then(|| quoted(if said.is_empty() { title } else { &said }))
}

/// What the app has begun to complain about, as a sentence. `entered` is our own text, which it may echo.
/// While a form is being filled in, `filled` is the input just set: that others are still empty is no complaint about it.
pub fn complaint(
    before: &Snapshot,
    after: &Snapshot,
    differences: &[Difference],
    entered: &[&str],
    filled: Option<Element<'_>>,
) -> Option<String> {
    let opened =
        after.surface().id() != before.surface().id() && before.others.iter().all(|old| old.id != after.window.id);
    if opened
        && after.is_dialog()
        && let Some(said) = complaint_in(after.surface(), &after.window.title)
    {
        return Some(format!("The app answered with an error: {said}."));
    }
    // "Please enter your name" beside a new field is the next page's prompt.
    let asks_for_more = differences
        .iter()
        .any(|one| matches!(one, Difference::Appeared(input) if input.role.is_input() && input.showing()));
    let is_reply = !asks_for_more
        && differences.iter().filter(|one| one.element().is_some_and(Element::showing)).count() <= SMALL_CHANGE;
    let filled = filled.and_then(|filled| after.successor(filled));
    let is_about_another = |said: &str| {
        let names =
            |input: Element| !input.label().is_empty() && has_phrase(&words(said), &words(input.label()).join(" "));
        filled
            .is_some_and(|filled| !names(filled) && after.elements().any(|other| other.role.is_input() && names(other)))
    };
    differences.iter().find_map(|difference| {
        let (was, now) = match *difference {
            Difference::Appeared(now) => (None, now),
            Difference::Changed { before, after } => (Some(before), after),
            _ => return None,
        };
        if now.is(States::INVALID)
            && was.is_some_and(|was| !was.is(States::INVALID))
            && filled.is_none_or(|filled| filled == now)
        {
            return Some(format!("The app marks {} as invalid.", now.describe()));
        }
        let alert = now.within(Role::Alert).or((now.role == Role::Alert).then_some(now));
        let marked = now.is(States::ERROR) || alert.is_some_and(|alert| alert.is(States::ERROR));
        let said = if now.role == Role::Alert {
            now.statements().collect::<Vec<_>>().join(" ")
        } else {
            now.text().to_owned()
        };
        let own_words =
            entered.iter().filter(|text| !text.is_empty()).fold(said.clone(), |said, text| said.replace(text, ""));
        let worded = (is_reply || alert.is_some())
            && now.within(Role::Row).is_none()
            && !said.contains('?')
            && complains(&own_words);
        let speaks = now.showing() && (now.is_statement() || now.role == Role::Alert);
        (speaks && (marked || worded) && !is_about_another(&said))
            .then(|| format!("The app answered with an error: {}.", quoted(&said)))
    })
}

/// Whether the app says that it has not finished.
pub fn is_working(element: Element<'_>) -> bool {
    let speaks = element.is_statement() || element.role == Role::Button;
    let trails_off = element.text().trim_end().ends_with(['…', '.']) || words(element.text()).len() <= 2;
    element.showing() && (element.is(States::BUSY) || (speaks && trails_off && mentions(element.text(), WORKING)))
}
