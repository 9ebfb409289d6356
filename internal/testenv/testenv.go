// Package testenv holds what the tests and the benchmarks of several packages set in the environment.
package testenv

import "strconv"

// OpenMPI lets Open MPI start any number of ranks on this machine alone, also for root.
func OpenMPI() []string {
	return []string{
		"OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1", "OMPI_MCA_rmaps_base_oversubscribe=1", "OMPI_MCA_hwloc_base_binding_policy=none",
		"OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self,vader", "OMPI_MCA_oob_tcp_if_include=lo",
		// Every rank would otherwise load PoCL, to look for GPUs.
		"HWLOC_COMPONENTS=-opencl",
	}
}

// SimulatedBuild returns the flags with which a program is built for SimGrid.
func SimulatedBuild() []string { return []string{"-fPIC", "-Dmain=heddle_program"} }

// Simulator returns the command that runs a program on a simulated platform, exactly at its latency and bandwidth, and buffers no send.
func Simulator(platform string, ranks int) []string {
	return []string{
		"smpirun", "-np", strconv.Itoa(ranks), "-platform", platform, "--log=root.thresh:warning", "--cfg=smpi/send-is-detached-thresh:0",
		"--cfg=smpi/bw-factor:0:1", "--cfg=smpi/lat-factor:0:1", "--cfg=smpi/host-speed:1Gf", "--cfg=smpi/simulate-computation:no",
	}
}
