//! The parts that every page is made of. Each takes borrowed data and gives a finished view.

mod access;
mod badge;
mod buttons;
mod chart;
mod choices;
mod client_setup;
mod condition;
mod definition;
mod diff;
mod entries;
mod field;
mod form;
mod frame;
mod icon;
mod json;
mod layout;
mod problem;
mod result;
mod rule;
mod simulation;
mod text;
mod time;
mod warnings;

pub use self::{
    access::*, badge::*, buttons::*, chart::*, choices::*, client_setup::*, condition::*,
    definition::*, diff::*, entries::*, field::*, form::*, frame::*, icon::*, json::*, layout::*,
    problem::*, result::*, rule::*, simulation::*, text::*, time::*, warnings::*,
};
