/* Runs ewn_tables.h over a file of positions.
 *
 *     probe_driver FOLDER BOARD IN OUT
 *
 * A row of IN is the cells, whether red is to move, and a die. A row of OUT is eight doubles: the
 * probe's status and value, and then the best move's status and its five members. It prints the
 * status of ewn_check_all and the error bound, and fails unless ewn_probe_many agrees.
 */
#include "ewn_tables.h"

enum { MOST = 100000 };
static unsigned char all_cells[25 * MOST], all_colours[MOST];
static double singly[MOST], at_once[MOST];

int main(int count, char **arguments) {
    int board = count == 5 ? atoi(arguments[2]) : 0;
    size_t cells = (size_t)(board * board), rows = 0;
    ewn_tables *tables = ewn_open(arguments[1], board);
    FILE *in = fopen(arguments[3], "rb"), *out = fopen(arguments[4], "wb");
    ewn_status first_fault = EWN_OK;
    unsigned char row[27];
    if (!tables || !in || !out) return 1;
    for (; rows < MOST && fread(row, cells + 2, 1, in); rows++) {
        double found[8] = {0, -1};
        ewn_move best = {0, 0, 0, 0, -1};
        ewn_status status = ewn_probe(tables, row, row[cells], &found[1]);
        found[0] = status, found[2] = ewn_best_move(tables, row, row[cells], row[cells + 1], &best);
        found[3] = best.stone, found[4] = best.direction, found[5] = best.from, found[6] = best.to;
        found[7] = best.value;
        fwrite(found, sizeof found, 1, out);
        memcpy(all_cells + rows * cells, row, cells);
        all_colours[rows] = row[cells], singly[rows] = found[1];
        if (first_fault == EWN_OK) first_fault = status;
    }
    if (ewn_probe_many(tables, rows, all_cells, all_colours, at_once) != first_fault) return 1;
    if (memcmp(singly, at_once, sizeof singly)) return 1;
    printf("%d %.17g\n", (int)ewn_check_all(tables), ewn_error_bound(tables));
    ewn_close(tables);
    return fclose(in) || fclose(out);
}
