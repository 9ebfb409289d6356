// Package skel is to be described.
package skel
