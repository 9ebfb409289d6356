package schedule

// Strategy names a transformation that the cost model may turn down.
type Strategy string

// The strategies. One that is favoured is used wherever it is legal, so that tests can reach it with small programs.
const (
	RegisterTiles Strategy = "registers"
	Pipelines     Strategy = "pipeline"
	Interleaving  Strategy = "interleave"
	Locksteps     Strategy = "lockstep"
	Relays        Strategy = "relay"
	Ledgers       Strategy = "ledger"
	Scatters      Strategy = "scatter"
	Bands         Strategy = "bands"
)

// Strategies returns them all.
func Strategies() []Strategy {
	return []Strategy{RegisterTiles, Pipelines, Interleaving, Locksteps, Relays, Ledgers, Scatters, Bands}
}

// Direct is no strategy. To favour it gives each independent iteration a thread of a device and does nothing more, as a baseline.
const Direct Strategy = "direct"
