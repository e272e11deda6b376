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
mod rule;
mod simulation;
mod text;
mod time;

pub use self::{
    access::*, badge::*, buttons::*, chart::*, choices::*, client_setup::*, condition::*,
    definition::*, diff::*, entries::*, field::*, form::*, frame::*, icon::*, json::*, layout::*,
    problem::*, rule::*, simulation::*, text::*, time::*,
};
