#include <stdlib.h>

int	main(void)
{
	char	*a;
	char	*b;

	a = malloc(1);
	if (!a)
		return (1);
	b = malloc(1);
	if (!b)
	{
		free(a);
		return (1);
	}
	free(a);
	free(b);
	return (0);
}
