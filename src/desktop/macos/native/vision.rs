//! Text recognition with the Vision framework.

use objc2::AnyThread;
use objc2::rc::autoreleasepool;
use objc2_foundation::{NSArray, NSData, NSDictionary};
use objc2_vision::{
    VNImageRequestHandler, VNRecognizeTextRequest, VNRecognizedTextObservation, VNRequest,
    VNRequestTextRecognitionLevel,
};

use crate::desktop::macos::picture::Reading;

pub(in crate::desktop::macos) fn read(png: &[u8], accurate: bool) -> Result<Vec<Reading>, String> {
    autoreleasepool(|_| {
        let request = VNRecognizeTextRequest::new();
        let level =
            if accurate { VNRequestTextRecognitionLevel::Accurate } else { VNRequestTextRecognitionLevel::Fast };
        request.setRecognitionLevel(level);
        // Without this, only Latin script is read.
        request.setAutomaticallyDetectsLanguage(true);
        let (image, options) = (NSData::with_bytes(png), NSDictionary::new());
        let handler = VNImageRequestHandler::initWithData_options(VNImageRequestHandler::alloc(), &image, &options);
        let general: &VNRequest = &request;
        let performed = handler.performRequests_error(&NSArray::from_slice(&[general]));
        performed.map_err(|error| error.localizedDescription().to_string())?;
        let lines = request.results().map(|lines| lines.to_vec()).unwrap_or_default();
        Ok(lines.iter().filter_map(|line| reading(line)).collect())
    })
}

fn reading(line: &VNRecognizedTextObservation) -> Option<Reading> {
    let best = line.topCandidates(1).firstObject()?;
    // SAFETY: reads a plain property of a finished observation, which no other thread has.
    let area = unsafe { line.boundingBox() };
    Some(Reading {
        text: best.string().to_string(),
        confidence: best.confidence(),
        left: area.origin.x,
        bottom: area.origin.y,
        width: area.size.width,
        height: area.size.height,
    })
}
