// Package normalize rewrites the IR into the forms that the polyhedral model understands.
//
// The user's text stays as it is and still runs, except where a run of
// statements is picked to be replaced by a kernel. A statement can be picked
// if it has offsets in its span and lies directly in a block that is not
// Inline. Every pass therefore keeps these rules:
//
//   - A statement that can be picked has the effect of its text on every
//     variable of the source, given only their values when it starts.
//   - Invented variables live and die within one such statement.
//   - Neighbours that can be picked are neighbours in the text too, so a
//     statement that is taken out leaves a gap that cannot be picked.
package normalize
