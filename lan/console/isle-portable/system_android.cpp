// Android: Wi-Fi drops multicast and broadcast unless an app holds a MulticastLock.
#include "isle_lan_system.h"

#include <SDL3/SDL_events.h>
#include <SDL3/SDL_properties.h>
#include <SDL3/SDL_system.h>
#include <jni.h>

namespace
{

jobject g_lock;
bool g_held; // Java counts how often a lock was acquired

// No call into Java is allowed while an exception is pending.
bool Threw(JNIEnv* p_java)
{
	const bool threw = p_java->ExceptionCheck();
	p_java->ExceptionClear();
	return threw;
}

// Calls a method that takes a string and gives an object. Null stands for any failure, also of an earlier call.
jobject Ask(JNIEnv* p_java, jobject p_object, const char* p_method, const char* p_signature, const char* p_text)
{
	if (!p_object) {
		return nullptr;
	}
	const jmethodID method = p_java->GetMethodID(p_java->GetObjectClass(p_object), p_method, p_signature);
	if (Threw(p_java)) {
		return nullptr;
	}
	const jobject result = p_java->CallObjectMethod(p_object, method, p_java->NewStringUTF(p_text));
	return Threw(p_java) ? nullptr : result;
}

void CreateLock(JNIEnv* p_java)
{
	p_java->PushLocalFrame(8);
	const jobject activity = static_cast<jobject>(SDL_GetAndroidActivity());
	const jobject wifi = Ask(p_java, activity, "getSystemService", "(Ljava/lang/String;)Ljava/lang/Object;", "wifi");
	const jobject lock =
		Ask(p_java, wifi, "createMulticastLock", "(Ljava/lang/String;)Landroid/net/wifi/WifiManager$MulticastLock;", "isle-lan");
	g_lock = p_java->NewGlobalRef(lock);
	p_java->PopLocalFrame(nullptr);
}

bool HoldLock(bool p_held)
{
	if (p_held == g_held) {
		return true;
	}
	g_held = p_held;
	JNIEnv* java = static_cast<JNIEnv*>(SDL_GetAndroidJNIEnv());
	const jclass type = java->GetObjectClass(g_lock);
	java->CallVoidMethod(g_lock, java->GetMethodID(type, p_held ? "acquire" : "release", "()V"));
	java->DeleteLocalRef(type);
	return !Threw(java);
}

// The lock costs battery, and a game in the background does not poll.
bool SDLCALL FollowApp(void*, SDL_Event* p_event)
{
	if (p_event->type == SDL_EVENT_DID_ENTER_BACKGROUND || p_event->type == SDL_EVENT_WILL_ENTER_FOREGROUND) {
		HoldLock(p_event->type == SDL_EVENT_WILL_ENTER_FOREGROUND);
	}
	return true;
}

// Android keeps the process after the game has quit, and the lock with it.
void SDLCALL ReleaseAtQuit(void*, void*)
{
	HoldLock(false);
}

} // namespace

const char* isle_lan_start_system(void)
{
	CreateLock(static_cast<JNIEnv*>(SDL_GetAndroidJNIEnv()));
	if (!g_lock || !HoldLock(true)) {
		return "There is no multicast lock, so rooms may not be found. The manifest needs CHANGE_WIFI_MULTICAST_STATE.";
	}
	SDL_AddEventWatch(FollowApp, nullptr);
	SDL_SetPointerPropertyWithCleanup(SDL_GetGlobalProperties(), "isle_lan.multicast_lock", g_lock, ReleaseAtQuit, nullptr);
	return nullptr;
}
