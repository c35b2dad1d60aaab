#include "analysis/text/encode.h"

#include "common/base/alloc.h"
#include "common/records/fields.h"

static json_t *add_members(json_t *object, const ht_field *fields, const void *structure);

static json_t *encode_variables(const ht_list *list)
{
    json_t *object = ht_must(json_object());
    const ht_variable *variables = list->items;
    for (size_t i = 0; i < list->count; i++)
        json_object_set_new(object, variables[i].name, ht_must(json_string(variables[i].value)));
    return object;
}

static json_t *encode_value(const ht_field *field, const void *value)
{
    switch (field->type) {
    case HT_FIELD_TEXT:
        return json_string(*(const char *const *)value);
    case HT_FIELD_INTEGER:
        return json_integer(*(const int64_t *)value);
    case HT_FIELD_REAL:
        return json_real(*(const double *)value);
    case HT_FIELD_BOOL:
        return json_boolean(*(const bool *)value);
    case HT_FIELD_OBJECT:
        return add_members(ht_must(json_object()), field->members, value);
    default:
        return encode_variables(value);
    }
}

static json_t *encode_list(const ht_field *field, const ht_list *list)
{
    json_t *array = ht_must(json_array());
    for (size_t i = 0; i < list->count; i++)
        json_array_append_new(array, ht_must(encode_value(field, (const char *)list->items + i * field->item_bytes)));
    return array;
}

static json_t *add_members(json_t *object, const ht_field *fields, const void *structure)
{
    for (const ht_field *field = fields; field->key; field++) {
        const void *value = (const char *)structure + field->offset;
        if (ht_field_is_present(field, structure))
            json_object_set_new_nocheck(
                object, field->key,
                ht_must(field->item_bytes ? encode_list(field, value) : encode_value(field, value)));
    }
    return object;
}

json_t *ht_encode(const ht_record *record)
{
    json_t *object = ht_must(json_object());
    json_object_set_new_nocheck(object, "type", ht_must(json_string_nocheck(HT_RECORDS[record->type].name)));
    return add_members(object, HT_RECORDS[record->type].fields, &record->as);
}

json_t *ht_json_of(const ht_decoded *decoded)
{
    return decoded->json ? json_incref(decoded->json) : ht_encode(&decoded->record);
}
