// Package errortexts holds only a test. CloudStack gives few error codes, so the provider tells some errors apart by
// their text. The test demands evidence for each such text, since a misspelt one silently never matches.
package errortexts
