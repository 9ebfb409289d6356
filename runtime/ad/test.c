/* A world holds one set of arguments. The test builds several alike, and keeps a list of the numbers in each. */
struct heddle_numbers {
    void *start;
    long count;
    int single, input, output;
};

struct heddle_world {
    struct heddle_numbers *numbers;
    void **blocks;
    long count, block_count;
    uint64_t random;
    /* Each number has this many copies side by side. */
    int directions;
};

/* A bit for each argument that has named something. */
static uint64_t heddle_named[1];

/* The value that an argument such as n=100 gives to a name, or else the usual one. */
static double heddle_setting(char **arguments, const char *name, double usual)
{
    for (size_t at = 1, length = strlen(name); at < 64 && arguments[at]; at++)
        if (!strncmp(arguments[at], name, length) && arguments[at][length] == '=') {
            *heddle_named |= (uint64_t)1 << at;
            return strtod(arguments[at] + length + 1, NULL);
        }
    return usual;
}

static int heddle_strays(int count, char **arguments)
{
    int strays = 0;
    for (int at = 1; at < count && at < 64; at++)
        if (!(*heddle_named >> at & 1))
            strays = printf("the argument %s sets nothing that the test uses\n", arguments[at]) != 0;
    return strays;
}

static double heddle_random(struct heddle_world *world)
{
    world->random = world->random * 6364136223846793005u + 1442695040888963407u;
    return ldexp((double)(world->random >> 11), -53);
}

static void *heddle_block(struct heddle_world *world, long bytes)
{
    /* There is room on both sides for ghost cells. */
    size_t margin = 4096 * (size_t)world->directions, size = (size_t)(bytes > 0 ? bytes : 0) * (size_t)world->directions + 2 * margin;
    world->blocks = heddle_resize(world->blocks, (size_t)(world->block_count + 1) * sizeof *world->blocks);
    world->blocks[world->block_count] = memset(heddle_resize(NULL, size), 0, size);
    return (char *)world->blocks[world->block_count++] + margin;
}

static void heddle_list(struct heddle_world *world, void *start, long count, int single, int input, int output)
{
    world->numbers = heddle_resize(world->numbers, (size_t)(world->count + 1) * sizeof *world->numbers);
    world->numbers[world->count++] = (struct heddle_numbers){start, count, single, input, output};
}

static double heddle_get(const struct heddle_numbers *numbers, long at)
{
    return numbers->single ? ((float *)numbers->start)[at] : ((double *)numbers->start)[at];
}

static void heddle_set(const struct heddle_numbers *numbers, long at, double value)
{
    if (numbers->single)
        ((float *)numbers->start)[at] = (float)value;
    else
        ((double *)numbers->start)[at] = value;
}

static void heddle_forget(struct heddle_world *world)
{
    while (world->block_count > 0)
        free(world->blocks[--world->block_count]);
    free(world->blocks);
    free(world->numbers);
}

/* A fixed pseudo-random weight for each direction of each input, or of each output. */
static double heddle_weight(long list, long at, int direction, int output)
{
    struct heddle_world source = {0};
    source.random = (uint64_t)(list * 1000003 + at) * 0x9e3779b97f4a7c15u + (uint64_t)(2 * direction + output);
    heddle_random(&source);
    source.random ^= source.random >> 29;
    return (float)(2 * heddle_random(&source) - 1);
}

/* Adds a multiple of the weights to the inputs or the outputs. */
static void heddle_shift(struct heddle_world *world, int output, double multiple, int first_direction)
{
    for (long list = 0; list < world->count; list++) {
        const struct heddle_numbers *numbers = &world->numbers[list];
        for (long at = 0; (output ? numbers->output : numbers->input) && at < numbers->count * world->directions; at++) {
            double weight = heddle_weight(list, at / world->directions, first_direction + (int)(at % world->directions), output);
            heddle_set(numbers, at, heddle_get(numbers, at) + multiple * weight);
        }
    }
}

/* The inputs or the outputs of one direction, times their weights. */
static double heddle_dot(const struct heddle_world *world, int output, int direction, double *magnitude)
{
    double sum = 0;
    for (long list = 0; list < world->count; list++) {
        const struct heddle_numbers *numbers = &world->numbers[list];
        for (long at = 0; (output ? numbers->output : numbers->input) && at < numbers->count; at++) {
            double term = heddle_weight(list, at, direction, output) * heddle_get(numbers, at * world->directions + direction % world->directions);
            sum += term;
            *magnitude += fabs(term);
        }
    }
    return sum;
}

/* What the generated code does with a pair of worlds: the values, and their derivatives. */
struct heddle_trial {
    struct heddle_world values, derivatives;
    char **arguments;
    /* 0 calls the function, 1 its tangent and 2 its adjoint. The inputs first move this far in this direction. */
    int mode, direction;
    double move, result[8], magnitude;
};

static void heddle_begin_trial(struct heddle_trial *trial)
{
    heddle_shift(&trial->values, 0, trial->move, trial->direction);
    heddle_shift(&trial->derivatives, trial->mode == 2, 1, 0);
}

static void heddle_end_trial(struct heddle_trial *trial)
{
    for (int d = 0; d < trial->derivatives.directions; d++)
        trial->result[d] = heddle_dot(trial->mode ? &trial->derivatives : &trial->values, trial->mode < 2, d, &trial->magnitude);
    heddle_forget(&trial->values);
    heddle_forget(&trial->derivatives);
}

static struct heddle_trial heddle_try(void (*run)(struct heddle_trial *), char **arguments, int directions, int mode, int direction, double move)
{
    struct heddle_trial trial = {{NULL, NULL, 0, 0, 1, 1}, {NULL, NULL, 0, 0, 1, directions}, arguments, mode, direction, move, {0}, 0};
    trial.values.random = (uint64_t)heddle_setting(arguments, "seed", 1);
    run(&trial);
    return trial;
}

/* Checks one head, and returns 1 if it fails. */
static int heddle_check(const char *name, void (*run)(struct heddle_trial *), char **arguments, int directions, int single)
{
    struct heddle_trial tangent = heddle_try(run, arguments, directions, 1, 0, 0), adjoint = heddle_try(run, arguments, directions, 2, 0, 0);
    double scale = fmax(fmax(tangent.magnitude, adjoint.magnitude), 1e-300);
    /* Differences cannot show a derivative that is lost in the rounding of the outputs. */
    double rounding = heddle_try(run, arguments, directions, 0, 0, 0).magnitude * (single ? 1e-5 : 1e-12);
    int failed = 0;
    for (int d = 0; d < directions; d++) {
        double difference = NAN;
        for (double move = 1e-2; move > 1e-9; move /= 10) {
            double ahead = heddle_try(run, arguments, directions, 0, d, move).result[d];
            double slope = (ahead - heddle_try(run, arguments, directions, 0, d, -move).result[d]) / (2 * move);
            if (!(fabs(slope - tangent.result[d]) >= fabs(difference - tangent.result[d])) && slope == slope)
                difference = slope;
        }
        int close = fabs(difference - tangent.result[d]) <= (single ? 1e-2 : 1e-5) * scale + rounding;
        int equal = fabs(adjoint.result[d] - tangent.result[d]) <= (single ? 1e-4 : 1e-10) * scale;
        printf("%s: tangent %.15g\n%s: finite differences %.15g: %s\n%s: adjoint %.15g: %s\n", name, tangent.result[d],
               name, difference, close ? "ok" : "DIFFERENT", name, adjoint.result[d], equal ? "ok" : "DIFFERENT");
        failed |= !close || !equal;
    }
    if (!(tangent.magnitude > 0))
        printf("%s: the derivative is zero or not a number at this point, which shows nothing: try other arguments\n", name);
    return failed || !(tangent.magnitude > 0);
}

static int heddle_mode(const struct heddle_trial *trial) { return trial->mode; }

static void *heddle_values(struct heddle_trial *trial, long bytes) { return heddle_block(&trial->values, bytes); }

static void *heddle_twins(struct heddle_trial *trial, long bytes) { return heddle_block(&trial->derivatives, bytes); }

static long heddle_integer(struct heddle_trial *trial, const char *name, long usual) { return (long)heddle_setting(trial->arguments, name, (double)usual); }

static long heddle_index(struct heddle_trial *trial, long bound) { return (long)(heddle_random(&trial->values) * (double)bound); }

/* Gives some numbers values around their setting, and lists them if they have derivatives. */
static void heddle_fill(struct heddle_trial *trial, const char *name, void *values, void *twins, long count, int single, int input, int output)
{
    struct heddle_numbers numbers = {values, count, single, input, output};
    double middle = heddle_setting(trial->arguments, name, 0.5);
    for (long at = 0; at < count; at++)
        heddle_set(&numbers, at, middle * (0.5 + heddle_random(&trial->values)));
    if (!twins || count <= 0)
        return;
    memset(twins, 0, (size_t)(count * trial->derivatives.directions) * (single ? sizeof(float) : sizeof(double)));
    heddle_list(&trial->values, values, count, single, input, output);
    heddle_list(&trial->derivatives, twins, count, single, input, output);
}
