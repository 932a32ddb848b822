//! The small apps that come with every desktop.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Accessory {
    Calculator,
    TextEditor,
}

impl Accessory {
    /// Names by which the apps of this kind can be launched.
    #[cfg(target_os = "linux")]
    pub fn installed(self) -> Vec<String> {
        super::linux::in_category(if self == Self::Calculator { "Calculator" } else { "TextEditor" })
    }

    /// Names by which the apps of this kind can be launched.
    #[cfg(target_os = "macos")]
    pub fn installed(self) -> Vec<String> {
        vec![if self == Self::Calculator { "com.apple.calculator" } else { "com.apple.TextEdit" }.to_owned()]
    }
}
