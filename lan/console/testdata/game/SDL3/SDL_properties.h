// Stands in for SDL's header of this name, and for what SDL_Quit does to a global property.
#pragma once

#include <functional>

#define SDLCALL

inline std::function<void()> SDL_Quit = [] {};

inline int SDL_GetGlobalProperties()
{
	return 1;
}

inline void SDL_SetPointerPropertyWithCleanup(int, const char*, void* p_value, void (*p_cleanup)(void*, void*), void* p_user)
{
	SDL_Quit = [=] { p_cleanup(p_user, p_value); };
}
