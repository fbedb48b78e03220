// Package speed holds the request budgets of large plans, as tests, and the benchmarks behind make bench.
package speed
