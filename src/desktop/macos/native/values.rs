//! Core Foundation values to [`Value`] and back.

use std::ffi::c_void;

use accessibility_sys::{
    AXUIElementGetTypeID, AXValueCreate, AXValueGetTypeID, AXValueGetValue, AXValueRef, AXValueType,
    kAXValueTypeCFRange, kAXValueTypeCGPoint, kAXValueTypeCGSize,
};
use core_foundation::array::CFArray;
use core_foundation::base::{CFRange, CFType, CFTypeRef, TCFType};
use core_foundation::boolean::CFBoolean;
use core_foundation::number::CFNumber;
use core_foundation::string::{CFString, CFStringGetCharacters};
use core_graphics::geometry::{CGPoint, CGSize};

use super::ax::UiElement;
use crate::desktop::macos::system::{Element, Value};

/// Takes over the result of a Create or Copy call, which is released when dropped.
///
/// # Safety
/// `reference` is null, or a Core Foundation object that the caller owns one count of.
pub(super) unsafe fn owned(reference: CFTypeRef) -> Option<CFType> {
    // SAFETY: it is not null, and the caller hands over its count.
    (!reference.is_null()).then(|| unsafe { CFType::wrap_under_create_rule(reference) })
}

/// Retains the result of a Get call.
///
/// # Safety
/// `reference` is null, or a live Core Foundation object.
pub(super) unsafe fn borrowed(reference: CFTypeRef) -> Option<CFType> {
    // SAFETY: it is not null, and the caller vouches that it is live.
    (!reference.is_null()).then(|| unsafe { CFType::wrap_under_get_rule(reference) })
}

/// An array's items, each retained so that it outlives the array.
pub(super) fn items(array: &CFType) -> Option<Vec<CFType>> {
    let array = array.downcast::<CFArray>()?;
    // SAFETY: accessibility arrays hold Core Foundation objects, which `array` keeps alive.
    Some(array.get_all_values().into_iter().filter_map(|item| unsafe { borrowed(item) }).collect())
}

/// `CFString`'s own `to_string` panics on half a surrogate pair, and this text comes from other programs.
pub(super) fn text(string: &CFString) -> String {
    let length = string.char_len();
    let mut units = vec![0; length.unsigned_abs()];
    // SAFETY: the range is the whole string, and `units` has room for all of it.
    unsafe { CFStringGetCharacters(string.as_concrete_TypeRef(), CFRange::init(0, length), units.as_mut_ptr()) };
    String::from_utf16_lossy(&units)
}

pub(super) fn decode(value: &CFType) -> Value {
    if let Some(string) = value.downcast::<CFString>() {
        Value::Text(text(&string))
    } else if let Some(flag) = value.downcast::<CFBoolean>() {
        Value::Flag(flag.into())
    } else if let Some(number) = value.downcast::<CFNumber>() {
        number.to_f64().map_or(Value::Absent, Value::Number)
    } else if let Some(items) = items(value) {
        Value::Elements(items.iter().filter_map(element).collect())
    } else if let Some(element) = element(value) {
        Value::Element(element)
    } else {
        unbox(value).unwrap_or_default()
    }
}

fn element(value: &CFType) -> Option<Element> {
    // SAFETY: takes no arguments and only returns a constant.
    (value.type_of() == unsafe { AXUIElementGetTypeID() }).then(|| UiElement(value.clone()).into())
}

/// A missing attribute comes as a box with an error in it, which none of these types match.
fn unbox(value: &CFType) -> Option<Value> {
    // SAFETY: takes no arguments and only returns a constant.
    if value.type_of() != unsafe { AXValueGetTypeID() } {
        return None;
    }
    let boxed = value.as_CFTypeRef() as AXValueRef;
    // SAFETY: `boxed` is an AXValue. It writes only if it holds `kind`, and each place below has that kind's layout.
    let read = |kind: AXValueType, place: *mut c_void| unsafe { AXValueGetValue(boxed, kind, place) };
    let (mut point, mut size, mut range) = (CGPoint::default(), CGSize::default(), CFRange::init(0, 0));
    if read(kAXValueTypeCGPoint, (&raw mut point).cast()) {
        Some(Value::Point(point.x, point.y))
    } else if read(kAXValueTypeCGSize, (&raw mut size).cast()) {
        Some(Value::Size(size.width, size.height))
    } else if read(kAXValueTypeCFRange, (&raw mut range).cast()) {
        Some(Value::Span(range.location.try_into().ok()?, range.length.try_into().ok()?))
    } else {
        None
    }
}

pub(super) fn encode(value: &Value) -> Option<CFType> {
    // SAFETY: each pointer below is to a live value of the layout that `kind` names. Create gives us one count.
    let boxed = |kind: AXValueType, content: *const c_void| unsafe { owned(AXValueCreate(kind, content) as CFTypeRef) };
    let object = |element: &Element| element.get::<UiElement>().map(|element| element.0.clone());
    match value {
        Value::Absent => None,
        Value::Text(text) => Some(CFString::new(text).into_CFType()),
        Value::Number(number) => Some(CFNumber::from(*number).into_CFType()),
        Value::Flag(flag) => Some(CFBoolean::from(*flag).into_CFType()),
        Value::Point(x, y) => {
            let point = CGPoint::new(*x, *y);
            boxed(kAXValueTypeCGPoint, (&raw const point).cast())
        }
        Value::Size(width, height) => {
            let size = CGSize::new(*width, *height);
            boxed(kAXValueTypeCGSize, (&raw const size).cast())
        }
        Value::Span(start, length) => {
            let range = CFRange::init((*start).try_into().ok()?, (*length).try_into().ok()?);
            boxed(kAXValueTypeCFRange, (&raw const range).cast())
        }
        Value::Element(element) => object(element),
        Value::Elements(elements) => {
            let objects: Vec<_> = elements.iter().map(object).collect::<Option<_>>()?;
            Some(CFArray::from_CFTypes(&objects).into_CFType())
        }
    }
}
