#include <stdlib.h>
#include <string.h>

int main(void)
{
	char	*first;
	char	*second;

	if (!(first = strdup("first")))
		return (1);
	if ((second = (char *)malloc(8)) == NULL)
		return (1);
	free(first);
	free(second);
	return (0);
}
