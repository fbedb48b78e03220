package simulator

import "terraform-provider-cloudstack/cloudstack/internal/simulator/engine"

// This file gives short names to the parts of the engine that nearly every handler uses. Package engine documents them.

type (
	listener = engine.Listener
	database = engine.Database
	store    = engine.Store
	record   = engine.Record
	entity   = engine.Entity
	paramMap = engine.ParamMap
	reply    = engine.Reply
	work     = engine.Work
)

const (
	codeInvalid              = engine.CodeInvalid
	codeInternal             = engine.CodeInternal
	codeDenied               = engine.CodeDenied
	codeInsufficientCapacity = engine.CodeInsufficientCapacity
	codeResourceUnavailable  = engine.CodeResourceUnavailable
	codeLimitExceeded        = engine.CodeLimitExceeded
	codeResourceInUse        = engine.CodeResourceInUse
	codeRuleConflict         = engine.CodeRuleConflict
)

var (
	invalid  = engine.Invalid
	internal = engine.Internal
	denied   = engine.Denied
	failure  = engine.Failure
	success  = engine.Success
	date     = engine.Date
	newUUID  = engine.NewUUID
)

// Go has no aliases for generic functions, so these are written out.

func insert[T entity](s store, row T) T                      { return engine.Insert(s, row) }
func erase[T entity](s store, row T)                         { engine.Erase(s, row) }
func find[T entity](s store, id string) T                    { return engine.Find[T](s, id) }
func all[T entity](s store) []T                              { return engine.All[T](s) }
func first[T entity](s store, match func(T) bool) T          { return engine.First(s, match) }
func where[T entity](s store, match func(T) bool) []T        { return engine.Where(s, match) }
func withRemoved[T entity](s store, match func(T) bool) []T  { return engine.WithRemoved(s, match) }
func narrow[T entity](s store, id T, match func(T) bool) []T { return engine.Narrow(s, id, match) }

func flat[R any](fields R) reply                          { return engine.Flat(fields) }
func one[R any](key string, object R) reply               { return engine.One(key, object) }
func listOf[R any](key string, count int, rows []R) reply { return engine.ListOf(key, count, rows) }
func each[T, R any](rows []T, render func(T) R) []R       { return engine.Each(rows, render) }

func page[T, R any](c *call, key string, rows []T, render func(T) R) reply {
	return engine.Page(c.Call, key, rows, render)
}
