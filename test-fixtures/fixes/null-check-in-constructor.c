#include <stdlib.h>
#include <string.h>

struct user {
	char *name;
};

static struct user *user_new(const char *name) {
	struct user *user = malloc(sizeof *user);
	if (!user)
		return NULL;
	user->name = malloc(strlen(name) + 1);
	strcpy(user->name, name);
	return user;
}

int main(void) {
	struct user *user = user_new("ada");
	if (!user)
		return 1;
	free(user->name);
	free(user);
	return 0;
}
