// Package fleet holds only tests. They take one configuration with every resource type through its life under each
// kind of fault, and compare the simulator's own lists with those of a run in which nothing went wrong. They also run
// it on older servers, sweep it, and open the state that each release of the provider wrote for it.
package fleet
