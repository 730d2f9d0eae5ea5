cmake_minimum_required(VERSION 3.15)

file(STRINGS src/include/isle_lan.h api_version REGEX "^#define ISLE_LAN_API_VERSION ")
string(REGEX MATCH "[0-9]+" api_version "${api_version}")
project(isle_lan VERSION ${api_version} LANGUAGES C
  DESCRIPTION "A member of an isle-lan room: multiplayer on the local network, with no server")

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" built_alone)
option(ISLE_LAN_INSTALL "Install the library, with files for find_package and pkg-config" ${built_alone})

add_library(isle_lan STATIC
  src/describe.c
  src/discovery.c
  src/discovery_respond.c
  src/discovery_search.c
  src/dns_parse.c
  src/dns_write.c
  src/game_message.c
  src/game_program.c
  src/game_receive.c
  src/game_send.c
  src/isle_lan.c
  src/isle_private.c
  src/isle_program.c
  src/link.c
  src/link_air.c
  src/link_credit.c
  src/link_flight.c
  src/link_lanes.c
  src/link_latestin.c
  src/link_latestout.c
  src/link_latestslot.c
  src/link_packets.c
  src/link_patience.c
  src/link_read.c
  src/link_rhythm.c
  src/link_roundtrip.c
  src/link_statein.c
  src/link_stateout.c
  src/link_streamin.c
  src/link_streamout.c
  src/link_write.c
  src/mesh.c
  src/mesh_address.c
  src/mesh_bundle.c
  src/mesh_carrier.c
  src/mesh_detour.c
  src/mesh_dial.c
  src/mesh_dialpace.c
  src/mesh_dialtable.c
  src/mesh_end.c
  src/mesh_exchange.c
  src/mesh_expiry.c
  src/mesh_flush.c
  src/mesh_guesses.c
  src/mesh_handshake.c
  src/mesh_kept.c
  src/mesh_latest.c
  src/mesh_outage.c
  src/mesh_pace.c
  src/mesh_path.c
  src/mesh_peer.c
  src/mesh_post.c
  src/mesh_probe.c
  src/mesh_probebudget.c
  src/mesh_receive.c
  src/mesh_refusal.c
  src/mesh_report.c
  src/mesh_seed.c
  src/mesh_strain.c
  src/mesh_takeover.c
  src/mesh_transmit.c
  src/pool.c
  src/protocol.c
  src/room.c
  src/room_arrive.c
  src/room_clock.c
  src/room_clockface.c
  src/room_contact.c
  src/room_defect.c
  src/room_door.c
  src/room_doubt.c
  src/room_election.c
  src/room_facts.c
  src/room_follow.c
  src/room_hear.c
  src/room_host.c
  src/room_keeper.c
  src/room_latest_receive.c
  src/room_latest_send.c
  src/room_leave.c
  src/room_members.c
  src/room_merge.c
  src/room_player.c
  src/room_pressure.c
  src/room_receive.c
  src/room_review.c
  src/room_roster.c
  src/room_seats.c
  src/room_send.c
  src/room_split.c
  src/room_stand.c
  src/sockets.c
  src/sockets_interfaces.c
  src/sockets_neighbours.c
  src/values.c
  src/wire.c
  src/wire_bodies.c
  src/wire_bundle.c
  src/wire_carried.c
  src/wire_clock.c
  src/wire_control.c
  src/wire_door.c
  src/wire_facts.c
  src/wire_frames.c
  src/wire_latest.c
  src/wire_packet.c
  src/wire_sealed.c
  src/wire_signal.c
)
add_library(isle_lan::isle_lan ALIAS isle_lan)
target_include_directories(isle_lan PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src/include>")
set_target_properties(isle_lan PROPERTIES C_STANDARD 99 C_STANDARD_REQUIRED ON)
include(${CMAKE_CURRENT_LIST_DIR}/sealing.cmake)

if(VITA)
  target_sources(isle_lan PRIVATE src/platform_vita.c)
  target_link_libraries(isle_lan PUBLIC SceNet_stub SceNetCtl_stub SceSysmodule_stub)
elseif(NINTENDO_3DS)
  target_sources(isle_lan PRIVATE src/platform_3ds.c src/platform_posix.c)
elseif(NINTENDO_SWITCH)
  target_sources(isle_lan PRIVATE src/platform_switch.c src/platform_posix.c)
elseif(WIN32)
  target_sources(isle_lan PRIVATE src/platform_windows.c)
  target_link_libraries(isle_lan PUBLIC ws2_32)
else()
  target_sources(isle_lan PRIVATE src/platform_posix.c)
endif()

# So that it links into a shared library too, where the system has those.
get_property(has_shared_libraries GLOBAL PROPERTY TARGET_SUPPORTS_SHARED_LIBS)
if(has_shared_libraries AND NOT VITA AND NOT DEFINED CMAKE_POSITION_INDEPENDENT_CODE)
  set_target_properties(isle_lan PROPERTIES POSITION_INDEPENDENT_CODE ON)
endif()

if(ISLE_LAN_INSTALL)
  include(cmake/install.cmake)
endif()
