//! What a model and its application supply: layout, metadata, data streams, host and inputs.

mod data_streams;
mod host;
mod inputs;
mod layout;
mod metadata;
mod names;
pub mod network;
mod sketches;

pub use data_streams::{DataStreams, NoDataStreams, StreamCode, StreamError, StreamMessages};
pub(crate) use host::EventSubject;
pub use host::{Detail, EndCause, Event, Host};
pub(crate) use inputs::ArraySource;
pub use inputs::{
    HostReturn, Input, InputDeclarations, InputMetadata, Scalar, convert_host_argument, find_float,
    select_number,
};
pub(crate) use layout::FeatureFlags;
pub use layout::{Capacities, Features, Layout, StoreId};
pub use metadata::{
    BlockDiagramNode, BlockMetadata, CommandMetadata, HeldUnits, ModelMetadata, SourceLine,
    StaticMetadata,
};
pub use names::FIRST_SYSTEM_NUMBER;
pub(crate) use names::{BindingState, LabelResolver, NameState, find_system_name};
pub(crate) use network::*;
pub(crate) use sketches::SKETCH_WINDOW_LEN;
pub use sketches::{EntitySet, SketchPart, SketchRequest};
