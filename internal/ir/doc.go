// Package ir is the typed, structured tree that every front end produces and
// every back end prints.
//
// Expressions are pure and immutable, so they may be shared; every conversion
// is explicit. Side effects are statements, which have identity and are never
// shared. What a front end cannot model is an [Opaque] statement.
package ir
