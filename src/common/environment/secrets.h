/* Keeps passwords, tokens and keys out of text that people publish. */
#ifndef HT_COMMON_ENVIRONMENT_SECRETS_H
#define HT_COMMON_ENVIRONMENT_SECRETS_H

/* What stands in place of a secret. */
#define HT_MASK "***"

/* A command or a message, with every secret masked. The caller frees it. */
char *ht_mask_secrets(const char *text);

/* An environment variable's value, masked whole if its name is a secret's. The caller frees it. */
char *ht_mask_value(const char *name, const char *value);

#endif
