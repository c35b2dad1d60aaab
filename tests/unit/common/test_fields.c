#include "common/records/fields.h"
#include "support/unit.h"

enum { MAX_COLUMNS = 128 };

static int count_columns(const ht_field *fields, int *uses)
{
    int count = 0;
    for (const ht_field *field = fields; field->key; field++) {
        assert_in_range(field->column, 0, MAX_COLUMNS);
        uses[field->column]++;
        count += (field->column > 0) + (field->members ? count_columns(field->members, uses) : 0);
    }
    return count;
}

TEST(each_column_of_the_csv_has_one_field_and_none_is_skipped)
{
    int uses[MAX_COLUMNS + 1] = {0}, columns = 0;
    for (size_t type = 0; type < HT_RECORD_NAMES.count; type++)
        if (type != HT_RECORD_PARTIAL) /* which has a point's fields */
            columns += count_columns(HT_RECORDS[type].fields, uses);

    assert_true(columns >= 57); /* those of the first release */
    for (int column = 1; column <= columns; column++)
        assert_int_equal(uses[column], 1);
}
