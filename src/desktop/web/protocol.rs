//! The DevTools messages that this backend uses.

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub trait Command: Serialize + Send {
    const METHOD: &'static str;
    type Reply: DeserializeOwned;
}

macro_rules! commands {
    ($($method:literal $name:ident { $($(#[$meta:meta])* $field:ident: $type:ty),* } -> $reply:ty;)*) => {$(
        #[derive(Debug, Clone, Default, Serialize)]
        #[serde(rename_all = "camelCase")]
        pub struct $name { $($(#[$meta])* pub $field: $type),* }

        impl Command for $name {
            const METHOD: &'static str = $method;
            type Reply = $reply;
        }
    )*};
}

macro_rules! replies {
    ($($name:ident { $($field:ident: $type:ty),* })*) => {$(
        #[derive(Debug, Clone, Default, Deserialize)]
        #[serde(rename_all = "camelCase", default)]
        pub struct $name { $(pub $field: $type),* }
    )*};
}

commands! {
    "Browser.getVersion" GetVersion {} -> Version;
    "Browser.close" CloseBrowser {} -> IgnoredAny;
    "SystemInfo.getProcessInfo" GetProcesses {} -> Processes;
    "Target.setDiscoverTargets" DiscoverTargets { discover: bool } -> IgnoredAny;
    "Target.getTargets" GetTargets {} -> Targets;
    "Target.createTarget" CreateTarget {
        url: String,
        background: bool,
        #[serde(skip_serializing_if = "std::ops::Not::not")] new_window: bool
    } -> TargetInfo;
    "Target.activateTarget" ActivateTarget { target_id: String } -> IgnoredAny;
    "Target.closeTarget" CloseTarget { target_id: String } -> IgnoredAny;
    "Target.attachToTarget" Attach { target_id: String, flatten: bool } -> Attached;
    "Target.setAutoAttach" AutoAttach { auto_attach: bool, wait_for_debugger_on_start: bool, flatten: bool } -> IgnoredAny;
    "Page.enable" EnablePage {} -> IgnoredAny;
    "Page.navigate" Navigate { url: String } -> Navigated;
    "Page.close" ClosePage {} -> IgnoredAny;
    "Page.createIsolatedWorld" CreateWorld { frame_id: String, world_name: &'static str } -> CreatedWorld;
    "Page.handleJavaScriptDialog" AnswerDialog { accept: bool, prompt_text: String } -> IgnoredAny;
    "Page.captureScreenshot" Screenshot { optimize_for_speed: bool } -> Encoded;
    "Emulation.setFocusEmulationEnabled" EmulateFocus { enabled: bool } -> IgnoredAny;
    "Runtime.enable" EnableRuntime {} -> IgnoredAny;
    "Runtime.evaluate" Evaluate {
        expression: String,
        context_id: i64,
        #[serde(rename = "includeCommandLineAPI")] include_command_line_api: bool
    } -> Evaluated;
    "Runtime.callFunctionOn" CallOn {
        object_id: String,
        function_declaration: &'static str,
        arguments: Vec<Argument>,
        await_promise: bool,
        user_gesture: bool
    } -> Evaluated;
    "Runtime.releaseObject" Release { object_id: String } -> IgnoredAny;
    "DOM.describeNode" DescribeNode { object_id: String, depth: u8, pierce: bool } -> Described;
    "DOM.resolveNode" ResolveNode { backend_node_id: i64, execution_context_id: i64 } -> Resolved;
    "Input.insertText" InsertText { text: String } -> IgnoredAny;
    "Input.dispatchKeyEvent" KeyEvent {
        r#type: &'static str,
        modifiers: u8,
        key: String,
        code: String,
        text: String,
        windows_virtual_key_code: u32,
        commands: Vec<&'static str>
    } -> IgnoredAny;
    "Input.dispatchMouseEvent" MouseEvent {
        r#type: &'static str,
        x: f64,
        y: f64,
        modifiers: u8,
        button: &'static str,
        buttons: u8,
        click_count: u8
    } -> IgnoredAny;
    "Input.setInterceptDrags" InterceptDrags { enabled: bool } -> IgnoredAny;
    "Input.dispatchDragEvent" DragEvent { r#type: &'static str, x: f64, y: f64, modifiers: u8, data: Value } -> IgnoredAny;
}

replies! {
    Version { product: String, user_agent: String }
    Processes { process_info: Vec<Process> }
    Process { r#type: String, id: u32 }
    Targets { target_infos: Vec<TargetInfo> }
    TargetInfo { target_id: String, r#type: String, title: String, url: String, subtype: Option<String> }
    Attached { session_id: String, target_info: TargetInfo }
    Navigated { error_text: Option<String> }
    CreatedWorld { execution_context_id: i64 }
    Encoded { data: String }
    Evaluated { result: RemoteObject, exception_details: Option<Exception> }
    Exception { exception: RemoteObject }
    RemoteObject { value: Value, object_id: Option<String>, description: String }
    Described { node: DomNode }
    DomNode { backend_node_id: i64, frame_id: Option<String>, shadow_roots: Vec<DomNode>, shadow_root_type: String }
    Resolved { object: RemoteObject }
    Context { id: i64, aux_data: ContextPlace }
    ContextPlace { is_default: bool, frame_id: String }
    FrameInfo { id: String }
    DialogInfo { r#type: String, message: String, default_prompt: String }
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Argument {
    Value(Value),
    ObjectId(String),
}

impl TargetInfo {
    /// Whether a person would call it a tab or an app's window.
    pub fn is_tab(&self) -> bool {
        matches!(self.r#type.as_str(), "page" | "webview")
            && self.subtype.is_none()
            && !self.url.starts_with("devtools://")
    }
}

#[derive(Debug, Deserialize)]
#[serde(tag = "method", content = "params", rename_all_fields = "camelCase")]
pub enum Event {
    #[serde(rename = "Target.targetCreated")]
    TargetCreated { target_info: TargetInfo },
    #[serde(rename = "Target.targetInfoChanged")]
    TargetChanged {},
    #[serde(rename = "Target.targetDestroyed")]
    TargetDestroyed { target_id: String },
    #[serde(rename = "Target.targetCrashed")]
    TargetCrashed { target_id: String },
    #[serde(rename = "Target.attachedToTarget")]
    Attached(Attached),
    #[serde(rename = "Target.detachedFromTarget")]
    Detached { session_id: String },
    #[serde(rename = "Runtime.executionContextCreated")]
    ContextCreated { context: Context },
    #[serde(rename = "Page.frameNavigated")]
    Navigated { frame: FrameInfo },
    #[serde(rename = "Page.frameDetached")]
    FrameDetached { frame_id: String },
    #[serde(rename = "Page.frameStartedLoading")]
    StartedLoading { frame_id: String },
    #[serde(rename = "Page.frameStoppedLoading")]
    StoppedLoading { frame_id: String },
    #[serde(rename = "Page.javascriptDialogOpening")]
    DialogOpened(DialogInfo),
    #[serde(rename = "Page.javascriptDialogClosed")]
    DialogClosed {},
    #[serde(rename = "Input.dragIntercepted")]
    DragStarted { data: Value },
}
