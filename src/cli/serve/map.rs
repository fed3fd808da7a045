//! The map of a sweep, for the page.

use serde_json::{Value, json};

use super::explorer::Asked;
use crate::cli::words;
use crate::game::Result;
use crate::picture::{Axis, Chart, Palette, Reading};
use crate::query::{Question, Session, Settings, Source};

const MOST_CELLS: usize = 1 << 20;

/// A value in words and colours.
pub(super) fn swatch(palette: &Palette, reading: Reading) -> Value {
    let (fill, amount) = (palette.colour(reading), reading.amount.map(|amount| amount.to_string()));
    json!({"text": reading.to_string(), "fill": fill, "ink": fill.ink(), "amount": amount.unwrap_or_default()})
}

pub(super) fn map(session: &mut Session, settings: &Settings, asked: &Asked) -> Result<Value> {
    let (distance, grundy) = (asked.measure == "distance", asked.measure == "grundy");
    let chart = Chart::solve(
        session,
        settings,
        Question { distance, grundy, ..Question::default() },
        MOST_CELLS,
    )?;
    let palette = chart.palette();
    let axis = |axis: &Axis| {
        let values = axis.values.iter().map(|value| session.program.shown(value).to_string());
        json!({"name": axis.name, "values": values.collect::<Vec<_>>()})
    };
    let notes = chart
        .sources
        .iter()
        .filter(|source| matches!(source, Source::Theory { .. }))
        .map(|theory| format!("Some are from {}.", words::source(theory)));
    Ok(json!({
        "across": axis(&chart.across),
        "up": chart.up.as_ref().map(axis),
        "swatches": chart.readings.iter().map(|&it| swatch(&palette, it)).collect::<Vec<_>>(),
        "cells": chart.cells().collect::<Vec<_>>(),
        "legend": palette.legend(),
        "notes": notes.collect::<Vec<_>>(),
    }))
}
