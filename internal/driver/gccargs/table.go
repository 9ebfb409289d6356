package gccargs

import "strings"

// Role says which steps of a build an argument belongs to.
type Role uint8

// The roles. An option that the table does not list has the role Compile.
const (
	// Compile options apply to the user's own code only.
	Compile Role = iota
	// Input is a file to compile or link.
	Input
	// Output is -o.
	Output
	// Language is -x.
	Language
	// NoLink is -c.
	NoLink
	// NoObject options ask for something other than object code.
	NoObject
	// Preprocess options matter only to the preprocessor.
	Preprocess
	// Report options print something or write a side file. Only the user's own command gets them.
	Report
	// Link options matter only to the linker.
	Link
	// Target options choose the machine and the tools. Every step gets them.
	Target
	// Codegen options must agree across all the code in one object.
	Codegen
	// Math options change what floating-point arithmetic means.
	Math
	// Fortran options say how to read or compile that language. C's compiler would warn of them.
	Fortran
	// Modules is -J, where the files of Fortran's modules go.
	Modules
)

// roles lists options by role. In a pattern, a final * stands for any suffix,
// a final _ for a value in the next word, and a final + for a value that is
// either joined or in the next word. The longest name that matches wins, and
// -fno-x has the role of -fx.
var roles = map[Role]string{
	Output:   `-o+`,
	Language: `-x+`,
	NoLink:   `-c`,
	NoObject: `-E -S -M -MM -fsyntax-only -### --version --help* --target-help -print-* --print-*
		-dumpversion -dumpfullversion -dumpmachine -dumpspecs --analyze --precompile -emit-ast`,
	Preprocess: `-D+ -U+ -I+ -A+ -F+ -include+ -imacros+ -isystem+ -iquote+ -idirafter+ -iprefix+
		-iwithprefix+ -iwithprefixbefore+ -iwithsysroot+ -imultilib+ -imultiarch+ -isystem-after+
		-iframework+ -ivfsoverlay+ -include-pch_ -nostdinc -nostdlibinc -nobuiltininc -undef -remap
		-Wp,* -Xpreprocessor_ -finput-charset=*`,
	Report: `-MD -MMD -MP -MG -MV -MF+ -MT+ -MQ+ -MJ+ -Wp,-M* -dependency-file_ -v -H -Q -P -C -CC
		-dD -dM -dN -dI -dU -Wp,-P -Wp,-C -Wp,-CC -Wp,-d* -time* -ftime-report* -ftime-trace* -fmem-report
		-fdump-* -fopt-info* -fstack-usage -fcallgraph-info* -fsave-optimization-record*
		-foptimization-record-file=* -fpch-preprocess -fpch-deps -fanalyzer -fdiagnostics-* -fcolor-diagnostics
		-aux-info+ -dumpbase_ -dumpbase-ext_ -dumpdir_ --serialize-diagnostics_ -Wa,-a*`,
	Link: `-l+ -L+ -T+ -u+ -z+ -e_ --entry=* -Wl,* -Xlinker_ -r -s -static* -shared* -pie -no-pie -rdynamic
		-symbolic -nostdlib -nostartfiles -nodefaultlibs -nolibc -fuse-ld=* --ld-path=* -rpath_ -framework_
		-rtlib=* --rtlib=* -unwindlib=* --unwindlib=* -stdlib=*`,
	Target: `-m* -B+ --sysroot_ --sysroot=* -isysroot+ --target=* -target_ -arch_ -specs_ -specs=* --specs=*
		--gcc-toolchain=* --gcc-install-dir=* -resource-dir_ -resource-dir=* -no-canonical-prefixes`,
	Codegen: `-fpic -fPIC -fpie -fPIE -fplt -g* -fdebug-* -ffile-prefix-map=* -fsanitize* -pthread -pipe
		-fwrapv -fwrapv-pointer -fstrict-overflow -fstrict-aliasing -fdelete-null-pointer-checks
		-fsigned-char -funsigned-char -fomit-frame-pointer -fstack-protector* -fstack-clash-protection
		-fcf-protection* -fasynchronous-unwind-tables -funwind-tables -ffunction-sections -fdata-sections
		-ffixed-* -fcall-used-* -fcall-saved-* -ftls-model=* -fopenmp=* -Wa,* -Xassembler_`,
	Math: `-ffast-math -funsafe-math-optimizations -fassociative-math -freciprocal-math -ffinite-math-only
		-fsigned-zeros -ftrapping-math -fmath-errno -frounding-math -fcx-limited-range -fcx-fortran-rules
		-fcx-method=* -fcomplex-arithmetic=* -fexcess-precision=* -fapprox-func -fhonor-nans -fhonor-infinities
		-ffp-model=* -fdenormal-fp-math=*`,
	Fortran: `-cpp -nocpp -fpreprocessed -ffixed-form -ffree-form -ffixed-line-length-* -ffree-line-length-* -fd-lines-as-* -fdefault-* -fautomatic
		-finit-* -fimplicit-none -fdollar-ok -fbackslash -fmodule-private -fcray-pointer -frange-check -fbacktrace -funderscoring
		-fsecond-underscore -frecursive -fstack-arrays -fmax-stack-var-size=* -fallow-* -fconvert=* -frecord-marker=* -fall-intrinsics
		-frealloc-lhs -fprotect-parens -ffrontend-* -fexternal-blas -fblas-matmul-limit=* -finline-matmul-limit=* -fcoarray=* -falign-commons
		-fintrinsic-modules-path_ -fintrinsic-modules-path=* -fpre-include=* -fpad-source -std=f* -std=legacy -std=gnu -fcheck=* -ffpe-*
		-fmax-identifier-length=* -fmax-array-constructor=* -fsign-zero -finline-arg-packing -fcheck-array-temporaries`,
	Modules: `-J+`,
	// These take a value, or would otherwise match a shorter name above.
	Compile: `--param_ --param=* -mllvm_ -Xclang_ -wrapper_ --config_ -fopenmp=libgomp -gen-* -object`,
}

// The values of directoryOptions are paths from the working directory. Those of searchedOptions are looked for there first.
const (
	directoryOptions = `-I -iquote -isystem -idirafter -isysroot --sysroot --sysroot= -fintrinsic-modules-path -fintrinsic-modules-path=`
	searchedOptions  = `-include -imacros`
)

// IsHeddles reports whether a word is an option of heddle cc itself. clang has a --target too, whose value is a triple such as aarch64-linux-gnu.
func IsHeddles(word string) bool {
	target, ok := strings.CutPrefix(word, "--target=")
	return ok && !strings.Contains(target, "-") || strings.HasPrefix(word, "--tuning=")
}

// aliases maps gcc's long spellings to the options that they stand for.
var aliases = map[string]string{
	"--all-warnings": "-Wall", "--ansi": "-ansi", "--assemble": "-S", "--compile": "-c",
	"--debug": "-g", "--define-macro": "-D", "--dependencies": "-M", "--for-linker": "-Xlinker",
	"--imacros": "-imacros", "--include": "-include", "--include-directory": "-I", "--language": "-x",
	"--library-directory": "-L", "--no-warnings": "-w", "--optimize": "-O", "--output": "-o",
	"--pedantic": "-pedantic", "--pipe": "-pipe", "--preprocess": "-E", "--save-temps": "-save-temps",
	"--shared": "-shared", "--static": "-static", "--undefine-macro": "-U", "--user-dependencies": "-MM",
	"--verbose": "-v", "--write-dependencies": "-MD", "--write-user-dependencies": "-MMD",
}

// obstacles lists the options under which a file is compiled unchanged, each
// group with the end of a sentence that starts with the option.
var obstacles = []struct{ patterns, why string }{
	{`-O0 -Og`, "asks for code that follows the source"},
	{`-v`, "asks to see the host compiler's own steps"},
	{`--coverage -coverage -ftest-coverage -fprofile-arcs -fprofile-generate* -fprofile-use* -fprofile-instr-*
		-fprofile-sample-use* -fcs-profile-generate* -fauto-profile* -fbranch-probabilities -fcoverage-mapping
		-finstrument-functions*`, "measures the program as it is written"},
	{`-gsplit-dwarf* -save-temps*`, "writes side files that must match the object"},
	{`-fsingle-precision-constant -fexec-charset=* -fwide-exec-charset=*`, "changes the value of constants"},
	{`-fpack-struct* -fshort-enums -fshort-wchar -fsso-struct=* -funsigned-bitfields -fno-signed-bitfields
		-mms-bitfields -malign-double -mlong-double-64 -mlong-double-128 -m16 -m32 -mx32`, "changes the layout of types"},
	{`-fno-builtin* -ffreestanding -fno-hosted -nostdlib -nodefaultlibs -nolibc -nostartfiles -mcmodel=kernel`,
		"withdraws the C library that kernels rely on"},
	{`-ftrapv -fnon-call-exceptions -fsignaling-nans -ffp-model=strict -ffp-exception-behavior=strict
		-ffp-exception-behavior=maytrap`, "makes the order of traps observable"},
	{`-mfpmath=387* -mfpmath=both -mfpmath=sse+387 -mfpmath=sse,387 -ffp-eval-method=double
		-ffp-eval-method=extended`, "computes with excess precision"},
	{`-mgeneral-regs-only -msoft-float -mno-sse -mno-sse2`, "rules out the vector registers"},
	{`-traditional* -fpreprocessed -fdirectives-only -fmodules -fms-extensions -fplan9-extensions -fopenacc
		-fgnu-tm -fblocks`, "selects a dialect of C that Heddle does not read"},
	{`-fcheck=all -fcheck=bounds* -fcheck=*,* -fcheck=do -fcheck=pointer -fcheck=bits -fbounds-check -ffpe-trap=*`, "checks each step of the program as it is written"},
	{`-freal-* -finteger-* -fdefault-real-10 -fdefault-real-16 -fpack-derived -fcoarray=lib -fno-sign-zero -frepack-arrays -ff2c -fdec*
		-fno-pad-source -fbackslash -fmodule-private`, "changes what Fortran means in a way that Heddle does not model"},
	{`-emit-llvm -fsplit-stack -mabi=ms`, "makes objects that kernels cannot be joined to"},
	{`-Xclang -fplugin=* -fpass-plugin=* -wrapper --config*`, "may change the meaning of the code in ways that Heddle cannot see"},
}

// option is a table entry matched against one word.
type option struct {
	name string
	role Role
	// takesNext is set when the option's value is the next word.
	takesNext bool
}

// lookup returns the table's entry for a word that starts with a dash.
func lookup(word string) option {
	if rest, ok := strings.CutPrefix(word, "-fno-"); ok {
		return option{name: word, role: lookup("-f" + rest).role}
	}
	var best option
	for role, patterns := range roles {
		for pattern := range strings.FieldsSeq(patterns) {
			name := strings.TrimRight(pattern, "*_+")
			if len(name) > len(best.name) && matches(pattern, word) {
				best = option{name, role, word == name && strings.ContainsAny(pattern, "_+")}
			}
		}
	}
	return best
}

func matches(pattern, word string) bool {
	switch name := pattern[:len(pattern)-1]; pattern[len(name)] {
	case '*', '+':
		return strings.HasPrefix(word, name)
	case '_':
		return word == name
	}
	return word == pattern
}

func matchesAny(patterns, word string) bool {
	for pattern := range strings.FieldsSeq(patterns) {
		if matches(pattern, word) {
			return true
		}
	}
	return false
}

// shortSpelling rewrites a long option such as --output=x as the words of its short form.
func shortSpelling(word string) []string {
	long, value, hasValue := strings.Cut(word, "=")
	short, ok := aliases[long]
	switch {
	case !ok:
		return []string{word}
	case !hasValue:
		return []string{short}
	case lookup(short).takesNext:
		return []string{short, value}
	}
	return []string{short + value}
}
