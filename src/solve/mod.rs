//! The solvers, and the planner that picks one.
