pub mod functions;
pub mod inputs;
pub mod judge;
